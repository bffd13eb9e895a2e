"""Sums and their kin, over all of an array or some of its axes."""

import builtins
import math

from . import _native
from ._array import Array, ArrayLike
from ._creation import arange, asarray, empty, operands
from ._dtypes import FLOATS, arithmetic_for
from ._elementwise import where
from ._native import DType, Operation
from ._shapes import ShapeLike, as_axis, as_shape
from .errors import DTypeError, ShapeError

EXTREMES = (Operation.minimum, Operation.maximum)


def folded_type(dtype: DType, operation: Operation) -> DType:
    if dtype is DType.complex64 or (dtype is DType.uint64 and operation in EXTREMES):
        raise DTypeError(f"this is not defined for {dtype.name}; convert it with astype")
    return arithmetic_for(dtype) if dtype in FLOATS else DType.int64


def result_type(dtype: DType, operation: Operation) -> DType:
    return dtype if dtype in (*FLOATS, DType.uint64) or operation in EXTREMES else DType.int64


def axes_of(x: Array, axis: ShapeLike | None) -> list[int]:
    return [as_axis(each, x.ndim) for each in (range(x.ndim) if axis is None else as_shape(axis))]


def fold(operation: Operation, values: ArrayLike, axis: ShapeLike | None, keepdims: bool) -> Array:
    x = asarray(values)
    axes = axes_of(x, axis)
    kept = [each for each in range(x.ndim) if each not in axes]
    length = math.prod(x.shape[each] for each in axes)
    if length == 0 and operation in EXTREMES:
        raise ShapeError(f"no elements have a {operation.name}")
    rows = x.transpose(kept + axes).contiguous(folded_type(x.dtype, operation))
    out = empty([x.shape[each] for each in kept], rows.dtype, x.device)
    offsets = None if out.size == 1 else (arange(out.size + 1, device=x.device) * length).astype(DType.uint32)
    _native.reduce(operation, rows, offsets, out)
    out = out.contiguous(result_type(x.dtype, operation))
    return out.reshape([1 if each in axes else size for each, size in enumerate(x.shape)]) if keepdims else out


def sum(x: ArrayLike, axis: ShapeLike | None = None, *, keepdims: bool = False) -> Array:
    return fold(Operation.add, x, axis, keepdims)


def prod(x: ArrayLike, axis: ShapeLike | None = None, *, keepdims: bool = False) -> Array:
    return fold(Operation.multiply, x, axis, keepdims)


def min(x: ArrayLike, axis: ShapeLike | None = None, *, keepdims: bool = False) -> Array:
    return fold(Operation.minimum, x, axis, keepdims)


def max(x: ArrayLike, axis: ShapeLike | None = None, *, keepdims: bool = False) -> Array:
    return fold(Operation.maximum, x, axis, keepdims)


def mean(x: ArrayLike, axis: ShapeLike | None = None, *, keepdims: bool = False) -> Array:
    array = asarray(x)
    total = sum(asarray(array, folded_type(array.dtype, Operation.add)), axis, keepdims=keepdims)
    count = math.prod(array.shape[each] for each in axes_of(array, axis))
    return (total / count).contiguous(array.dtype if array.dtype in FLOATS else None)


def place_of(operation: Operation, values: ArrayLike, axis: int | None) -> Array:
    x = asarray(values)
    x, axis = (x.reshape(-1), 0) if axis is None else (x, as_axis(axis, x.ndim))
    places = arange(x.shape[axis], device=x.device).reshape(x.shape[axis], *[1] * (x.ndim - 1 - axis))
    return min(where((x == fold(operation, x, axis, True)) | (x != x), places, x.shape[axis]), axis)


def argmin(x: ArrayLike, axis: int | None = None) -> Array:
    return place_of(Operation.minimum, x, axis)


def argmax(x: ArrayLike, axis: int | None = None) -> Array:
    return place_of(Operation.maximum, x, axis)


def cumsum(x: ArrayLike) -> Array:
    """Of all elements in order, as one dimension."""
    array = asarray(x)
    values = array.contiguous(folded_type(array.dtype, Operation.add))
    out = empty(array.size, values.dtype, array.device)
    _native.running_sum(values, out)
    return out.contiguous(result_type(array.dtype, Operation.add))


def as_offsets(given: Array) -> Array:
    """One that no uint32 holds becomes the largest, which is out of range."""
    if given.dtype is DType.uint32:
        return given.contiguous()
    if arithmetic_for(given.dtype) is not DType.int64:
        raise DTypeError(f"indices cannot be {given.dtype.name}")
    return where((given < 0) | (given >= 2**32), -1, asarray(given, DType.int64)).astype(DType.uint32)


def segment_sum(x: ArrayLike, offsets: ArrayLike) -> Array:
    """Element `i` is the sum of the elements from `offsets[i]` up to `offsets[i + 1]`."""
    array, starts = operands(x, offsets)
    values = array.contiguous(folded_type(array.dtype, Operation.add))
    out = empty(builtins.max(starts.size - 1, 0), values.dtype, array.device)
    _native.reduce(Operation.add, values, as_offsets(starts), out)
    return out.contiguous(result_type(array.dtype, Operation.add))
