"""The Array class: its views, its conversions, and its operators' names."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

import lanewise as lw

from . import _native, _shapes
from ._dtypes import DTypeLike, as_dtype
from ._native import ArrayView, Device, DType
from ._shapes import Shape, ShapeLike
from .errors import DTypeError, ShapeError

if TYPE_CHECKING:
    from numpy.typing import NDArray

ArrayLike = Any
Operator = Callable[["Array", ArrayLike], "Array"]


def operators(name: str) -> tuple[Operator, Operator, Operator]:
    """The plain one, the reflected one, and the one that works in place."""
    return (
        lambda self, other: lw._elementwise.apply(name, self, other),
        lambda self, other: lw._elementwise.apply(name, other, self),
        lambda self, other: lw._elementwise.apply(name, self, other, out=self),
    )


class Array(ArrayView):
    """Elements on a device. Its work is queued, and only a conversion to the host waits."""

    # NumPy's operators then leave the work to ours.
    __array_ufunc__ = None

    def _view(self, shape: Shape, strides: Shape, offset: int = 0) -> Array:
        return Array(self, self.dtype, shape, strides, _native.offset_of(self) + offset)

    def reshape(self, *shape: ShapeLike) -> Array:
        """One size may be -1. An array with gaps is copied."""
        sizes = _shapes.filled_in(sum(map(_shapes.as_shape, shape), ()), self.size)
        return self.contiguous()._view(sizes, tuple(_native.packed_strides(sizes)))

    def transpose(self, *axes: ShapeLike) -> Array:
        """By default it reverses the axes."""
        given = sum(map(_shapes.as_shape, axes), ()) or range(self.ndim)[::-1]
        order = [_shapes.as_axis(axis, self.ndim) for axis in given]
        if sorted(order) != list(range(self.ndim)):
            raise ShapeError(f"{tuple(given)} is no order of {self.ndim} axes")
        return self._view(tuple(self.shape[axis] for axis in order), tuple(self.strides[axis] for axis in order))

    @property
    def T(self) -> Array:
        return self.transpose()

    def broadcast_to(self, shape: ShapeLike) -> Array:
        sizes = _shapes.as_shape(shape)
        if sizes == self.shape:
            return self
        if _shapes.broadcast_shapes(self.shape, sizes) != sizes:
            raise ShapeError(f"shape {self.shape} does not broadcast to {sizes}")
        strides = tuple(stride * (size != 1) for size, stride in zip(self.shape, self.strides, strict=True))
        return self._view(sizes, (0,) * (len(sizes) - self.ndim) + strides)

    def _part(self, part: int) -> Array:
        if self.dtype is not DType.complex64:
            return lw.zeros(self.shape, self.dtype, self.device) if part else self
        strides = tuple(2 * stride for stride in self.strides)
        return Array(self, DType.float32, self.shape, strides, 2 * _native.offset_of(self) + part)

    @property
    def real(self) -> Array:
        return self._part(0)

    @property
    def imag(self) -> Array:
        return self._part(1)

    def __getitem__(self, key: object) -> Array:
        return self._view(*_shapes.select(self.shape, self.strides, key))

    def __setitem__(self, key: object, values: ArrayLike) -> None:
        lw._elementwise.assign(self[key], values)

    def __len__(self) -> int:
        if not self.ndim:
            raise TypeError("an array of no dimensions has no length")
        return self.shape[0]

    def __iter__(self) -> Iterator[Array]:
        return map(self.__getitem__, range(len(self)))

    def astype(self, dtype: DTypeLike) -> Array:
        """A copy with no gaps. Floats become integers by rounding towards zero."""
        return lw._elementwise.assign(lw.empty(self.shape, dtype, self.device), self)

    def copy(self) -> Array:
        return self.astype(self.dtype)

    def contiguous(self, dtype: DTypeLike | None = None) -> Array:
        """The array itself, if it has that type and no gaps."""
        wanted = self.dtype if dtype is None else as_dtype(dtype)
        return self if self.is_contiguous and wanted is self.dtype else self.astype(wanted)

    def to(self, device: Device | str) -> Array:
        """The array itself, if it is there."""
        return lw.asarray(self, device=device)

    def numpy(self) -> NDArray[Any]:
        """Waits for a copy. NumPy has no bfloat16, which becomes float32."""
        import numpy

        source = self.contiguous(DType.float32 if self.dtype is DType.bfloat16 else None)
        result = numpy.empty(self.shape, source.dtype.name)
        _native.read(source, result.reshape(-1).view(numpy.uint8))
        return result

    def item(self) -> Any:
        if self.size != 1:
            raise ShapeError(f"an array of shape {self.shape} is not one value")
        return self.numpy().item()

    def tolist(self) -> Any:
        return self.numpy().tolist()

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("this conversion copies; numpy.from_dlpack shares the memory of an array on the cpu")
        return self.numpy() if dtype is None else self.numpy().astype(dtype, copy=False)

    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> object:
        return lw._interchange.lend(self, stream, max_version, dl_device, copy)

    def __dlpack_device__(self) -> tuple[int, int]:
        return _native.dlpack_device(self.device)

    def __bool__(self) -> bool:
        return bool(self.item())

    def __int__(self) -> int:
        return int(self.item())

    def __float__(self) -> float:
        return float(self.item())

    def __complex__(self) -> complex:
        return complex(self.item())

    def __index__(self) -> int:
        if self.ndim or self.dtype is DType.bool:
            raise DTypeError("only one integer can be an index; see `take` and `compress`")
        return operator.index(self.item())

    def __repr__(self) -> str:
        import numpy

        values = numpy.array2string(self.numpy(), separator=", ", prefix="Array(")
        return f"Array({values}, dtype={self.dtype.name}, device={self.device.name})"

    def sum(self, axis: ShapeLike | None = None, *, keepdims: bool = False) -> Array:
        return lw.sum(self, axis, keepdims=keepdims)

    def mean(self, axis: ShapeLike | None = None, *, keepdims: bool = False) -> Array:
        return lw.mean(self, axis, keepdims=keepdims)

    def min(self, axis: ShapeLike | None = None, *, keepdims: bool = False) -> Array:
        return lw.min(self, axis, keepdims=keepdims)

    def max(self, axis: ShapeLike | None = None, *, keepdims: bool = False) -> Array:
        return lw.max(self, axis, keepdims=keepdims)

    __add__, __radd__, __iadd__ = operators("add")
    __sub__, __rsub__, __isub__ = operators("subtract")
    __mul__, __rmul__, __imul__ = operators("multiply")
    __truediv__, __rtruediv__, __itruediv__ = operators("divide")
    __floordiv__, __rfloordiv__, __ifloordiv__ = operators("floor_divide")
    __mod__, __rmod__, __imod__ = operators("remainder")
    __pow__, __rpow__, __ipow__ = operators("power")
    __and__, __rand__, __iand__ = operators("bitwise_and")
    __or__, __ror__, __ior__ = operators("bitwise_or")
    __xor__, __rxor__, __ixor__ = operators("bitwise_xor")
    __lshift__, __rlshift__, __ilshift__ = operators("left_shift")
    __rshift__, __rrshift__, __irshift__ = operators("right_shift")
    __lt__, __gt__ = operators("less")[:2]
    __le__, __ge__ = operators("less_equal")[:2]

    def __eq__(self, other: ArrayLike) -> Array:  # type: ignore[override]
        return NotImplemented if other is None else lw._elementwise.apply("equal", self, other)

    def __ne__(self, other: ArrayLike) -> Array:  # type: ignore[override]
        return NotImplemented if other is None else lw._elementwise.apply("not_equal", self, other)

    __hash__ = None  # type: ignore[assignment]

    def __neg__(self) -> Array:
        return lw._elementwise.apply("negative", self)

    def __abs__(self) -> Array:
        return lw._elementwise.apply("absolute", self)

    def __invert__(self) -> Array:
        return self == 0 if self.dtype is DType.bool else lw._elementwise.apply("invert", self)

    def __matmul__(self, other: ArrayLike) -> Array:
        return lw.matmul(self, other)

    def __rmatmul__(self, other: ArrayLike) -> Array:
        return lw.matmul(other, self)
