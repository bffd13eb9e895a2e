import os

from . import _native
from ._array import Array
from ._creation import empty
from ._dtypes import DTypeLike
from ._interchange import DeviceLike
from ._native import DType
from ._shapes import ShapeLike


class Generator:
    """Philox. A seed gives the same numbers on every device, but for the last bits of normals."""

    def __init__(self, seed: int | None = None) -> None:
        self._state = _native.Philox(int.from_bytes(os.urandom(8)) if seed is None else seed % 2**64)

    def uniform(
        self,
        shape: ShapeLike,
        low: float = 0,
        high: float = 1,
        dtype: DTypeLike = DType.float32,
        device: DeviceLike = None,
    ) -> Array:
        out = empty(shape, dtype, device)
        self._state.fill(out, False, low, high)
        return out

    def normal(
        self,
        shape: ShapeLike,
        mean: float = 0,
        deviation: float = 1,
        dtype: DTypeLike = DType.float32,
        device: DeviceLike = None,
    ) -> Array:
        out = empty(shape, dtype, device)
        self._state.fill(out, True, mean, deviation)
        return out

    def integers(self, shape: ShapeLike, low: int, high: int, device: DeviceLike = None) -> Array:
        """From `low` up to but not including `high`."""
        out = empty(shape, DType.int64, device)
        self._state.fill_integers(out, low, high - 1)
        return out
