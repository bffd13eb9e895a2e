"""Sorting, picking and counting, along one dimension."""

from . import _native
from ._array import Array, ArrayLike
from ._creation import asarray, empty, ones, operands
from ._dtypes import FLOATS, INTEGERS
from ._elementwise import where
from ._native import DType
from .errors import DTypeError, ShapeError


def vector(x: Array) -> Array:
    if x.ndim != 1:
        raise ShapeError(f"this takes one dimension, not shape {x.shape}; use reshape(-1)")
    return x.contiguous()


def sort_keys(x: Array, gives_order: bool, descending: bool) -> Array:
    if x.dtype is DType.complex64:
        raise DTypeError("complex numbers have no order")
    keys = vector(x).contiguous(x.dtype if x.itemsize >= 4 else DType.float32 if x.dtype in FLOATS else DType.int32)
    out = empty(x.size, DType.uint32 if gives_order else keys.dtype, x.device)
    _native.sort(keys, out, gives_order, descending)
    return out.contiguous(DType.int64 if gives_order else x.dtype)


def sort(x: ArrayLike, *, descending: bool = False) -> Array:
    """It is stable, and a NaN is greater than every number."""
    return sort_keys(asarray(x), False, descending)


def argsort(x: ArrayLike, *, descending: bool = False) -> Array:
    return sort_keys(asarray(x), True, descending)


def take(x: ArrayLike, indices: ArrayLike) -> Array:
    """The result has the indices' shape. One out of range is a fault, which the next wait raises."""
    values, places = operands(x, indices)
    if places.dtype not in INTEGERS:
        raise DTypeError(f"indices cannot be {places.dtype.name}")
    places = places.contiguous(DType.int64)
    out = empty(places.shape, values.dtype, values.device)
    _native.gather(vector(values), where(places < 0, places + values.size, places), out)
    return out


def compress(condition: ArrayLike, x: ArrayLike) -> Array:
    """The elements where the condition holds, in order. It waits, to learn how many there are."""
    flags, values = operands(condition, x)
    if flags.shape != values.shape:
        raise ShapeError(f"shapes {flags.shape} and {values.shape} differ")
    out, count = empty(values.size, values.dtype, values.device), empty((), DType.uint64, values.device)
    _native.select(values.contiguous(), flags.contiguous(DType.bool), out, count)
    return out[: int(count)]


def unique(x: ArrayLike) -> Array:
    ordered = sort(asarray(x).reshape(-1))
    is_first = ones(ordered.size, DType.bool, ordered.device)
    is_first[1:] = (ordered[1:] != ordered[:-1]) & (ordered[:-1] == ordered[:-1])
    return compress(is_first, ordered)


def histogram(x: ArrayLike, bins: int, range: tuple[float, float]) -> Array:
    """Counts by bins of equal width, in float32, from the first bound up to but not including the second."""
    values = asarray(x).contiguous(DType.float32)
    counts = empty(bins, DType.uint32, values.device)
    _native.histogram(values, counts, *range)
    return counts.astype(DType.int64)
