"""Matrix products."""

import math

from . import _native
from ._array import Array, ArrayLike
from ._creation import asarray, empty, operands, zeros
from ._dtypes import FLOATS, promote
from ._folds import as_offsets
from ._native import DType
from ._shapes import Shape, broadcast_shapes
from .errors import DTypeError, ShapeError


def as_batch(x: Array, batch: Shape) -> Array:
    """Three dimensions, with one matrix or all of the batch's. A transposed matrix is not copied."""
    if min(x.strides) < 0:
        x = x.copy()
    if math.prod(x.shape[:-2]) == 1:
        return x._view((1, *x.shape[-2:]), (0, *x.strides[-2:]))
    return x if len(batch) == 1 else x.broadcast_to(batch + x.shape[-2:]).reshape(math.prod(batch), *x.shape[-2:])


def matmul(a: ArrayLike, b: ArrayLike, *, allow_tf32: bool = False) -> Array:
    """As NumPy's, for floats, and for int8, which gives int32. With `allow_tf32`, tensor cores multiply float32."""
    left, right = (a, b) if type(a) is type(b) is Array else operands(a, b)
    dtype = promote(left.dtype, right.dtype)
    if dtype not in FLOATS and dtype is not DType.int8:
        raise DTypeError(f"a product takes floats or int8, not {dtype.name}; convert with astype")
    if not left.ndim or not right.ndim or left.shape[-1] != right.shape[-2:][0]:
        raise ShapeError(f"shapes {left.shape} and {right.shape} have no product")
    own = left.shape[-2:-1] + right.shape[1:][-1:]
    left, right = asarray(left, dtype), asarray(right, dtype)
    left, right = left[None] if left.ndim == 1 else left, right[:, None] if right.ndim == 1 else right
    batch = broadcast_shapes(left.shape[:-2], right.shape[:-2])
    shape = (math.prod(batch), left.shape[-2], right.shape[-1])
    has_terms = left.size != 0 and right.size != 0
    out = (empty if has_terms else zeros)(shape, DType.int32 if dtype is DType.int8 else dtype, left.device)
    if has_terms:
        _native.multiply(as_batch(left, batch), as_batch(right, batch), out, allow_tf32)
    return out.reshape(batch + own)


def sparse_matmul(row_offsets: ArrayLike, columns: ArrayLike, values: ArrayLike, dense: ArrayLike) -> Array:
    """Compressed sparse rows, as SciPy's `indptr`, `indices` and `data`, times a vector or a matrix, in float32."""
    offsets, places, entries, right = operands(row_offsets, columns, values, dense)
    if right.ndim not in (1, 2) or offsets.size == 0:
        raise ShapeError(f"{offsets.size} offsets and a factor of shape {right.shape} have no product")
    out = empty((offsets.size - 1, *right.shape[1:]), DType.float32, right.device)
    key = (None, ..., None) if right.ndim == 1 else None
    factor = right.contiguous(DType.float32)[key]
    _native.multiply_sparse(
        as_offsets(offsets), as_offsets(places), entries.contiguous(DType.float32), factor, out[key]
    )
    return out
