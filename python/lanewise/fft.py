"""Fourier transforms as NumPy's, in single precision, over the last 1 to 3 dimensions."""

from typing import Literal, get_args

from . import _native
from ._array import Array, ArrayLike
from ._creation import asarray, empty
from ._native import DType
from ._shapes import Shape
from .errors import DTypeError, InvalidArgumentError, ShapeError

__all__ = ["fft", "ifft", "irfft", "rfft"]

Norm = Literal["backward", "ortho", "forward"]


def _signals(x: ArrayLike, dimensions: int, dtype: DType) -> Array:
    array = asarray(x)
    if not 1 <= dimensions <= min(array.ndim, 3) or 0 in array.shape[-dimensions:]:
        raise ShapeError(f"shape {array.shape} has no transform over {dimensions} dimensions")
    if array.dtype is DType.complex64 and dtype is not DType.complex64:
        raise DTypeError("rfft takes real numbers")
    return array.contiguous(dtype)


def _transform(x: Array, last: int, dtype: DType, sizes: Shape, is_inverse: bool, norm: Norm) -> Array:
    if norm not in get_args(Norm):
        raise InvalidArgumentError(f"norm is {norm!r}, and must be one of {get_args(Norm)}")
    out = empty((*x.shape[:-1], last), dtype, x.device)
    _native.fft(x, out, sizes, is_inverse, get_args(Norm).index(norm))
    return out


def fft(x: ArrayLike, *, dimensions: int = 1, norm: Norm = "backward") -> Array:
    signals = _signals(x, dimensions, DType.complex64)
    return _transform(signals, signals.shape[-1], DType.complex64, signals.shape[-dimensions:], False, norm)


def ifft(x: ArrayLike, *, dimensions: int = 1, norm: Norm = "backward") -> Array:
    signals = _signals(x, dimensions, DType.complex64)
    return _transform(signals, signals.shape[-1], DType.complex64, signals.shape[-dimensions:], True, norm)


def rfft(x: ArrayLike, *, dimensions: int = 1, norm: Norm = "backward") -> Array:
    signals = _signals(x, dimensions, DType.float32)
    return _transform(signals, signals.shape[-1] // 2 + 1, DType.complex64, signals.shape[-dimensions:], False, norm)


def irfft(x: ArrayLike, n: int | None = None, *, dimensions: int = 1, norm: Norm = "backward") -> Array:
    """`n` is the real signal's last size, which by default is even."""
    spectra = _signals(x, dimensions, DType.complex64)
    last = 2 * (spectra.shape[-1] - 1) if n is None else n
    if last // 2 + 1 != spectra.shape[-1]:
        raise ShapeError(f"{last} points have {last // 2 + 1} frequencies, not {spectra.shape[-1]}")
    return _transform(spectra, last, DType.float32, (*spectra.shape[-dimensions:-1], last), True, norm)
