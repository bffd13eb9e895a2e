"""The blocks of networks, as PyTorch defines them, for float32, float16 and bfloat16. `nn` has them with gradients."""

import math

from . import _native
from ._array import Array, ArrayLike
from ._creation import asarray, empty, operands
from ._shapes import Shape, ShapeLike, as_pair
from .errors import ShapeError


def rows_of(x: Array) -> tuple[Array, Array]:
    """As a matrix, and room for another."""
    if not x.ndim:
        raise ShapeError("an array of no dimensions has no rows")
    rows = x.reshape(math.prod(x.shape[:-1]), x.shape[-1])
    return rows, empty(rows.shape, x.dtype, x.device)


def beside(x: Array, optional: ArrayLike) -> Array | None:
    return None if optional is None else operands(x, optional)[1].contiguous(x.dtype)


def exponentiate(x: Array, takes_log: bool) -> Array:
    rows, out = rows_of(x)
    _native.softmax(rows, out, takes_log)
    return out.reshape(x.shape)


def softmax(x: ArrayLike) -> Array:
    """Along the last dimension, as are the three that follow."""
    return exponentiate(asarray(x), False)


def log_softmax(x: ArrayLike) -> Array:
    return exponentiate(asarray(x), True)


def normalise(x: Array, weight: ArrayLike, bias: ArrayLike, epsilon: float, centres: bool) -> Array:
    rows, out = rows_of(x)
    _native.norm(rows, beside(x, weight), beside(x, bias), out, epsilon, centres)
    return out.reshape(x.shape)


def layer_norm(x: ArrayLike, weight: ArrayLike = None, bias: ArrayLike = None, epsilon: float = 1e-5) -> Array:
    return normalise(asarray(x), weight, bias, epsilon, True)


def rms_norm(x: ArrayLike, weight: ArrayLike = None, epsilon: float = 1e-5) -> Array:
    return normalise(asarray(x), weight, None, epsilon, False)


def attention(
    q: ArrayLike, k: ArrayLike, v: ArrayLike, *, is_causal: bool = False, scale: float | None = None
) -> Array:
    """Each is (batch, heads, positions, size). Where it is causal, the queries are the last positions."""
    queries, keys, values = (each.contiguous() for each in operands(q, k, v))
    out = empty(queries.shape, queries.dtype, queries.device)
    _native.attention(queries, keys, values, out, is_causal, scale)
    return out


def convolve(
    x: ArrayLike,
    filters: ArrayLike,
    bias: ArrayLike = None,
    stride: ShapeLike = 1,
    padding: ShapeLike = 0,
    dilation: ShapeLike = 1,
) -> Array:
    """Images are (batch, height, width, channels), and filters (outputs, height, width, channels)."""
    images, weights = (each.contiguous() for each in operands(x, filters))
    pairs = [as_pair(each) for each in (stride, padding, dilation)]
    out = empty(_native.convolved_shape(images, weights, pairs), images.dtype, images.device)
    _native.convolve(images, weights, beside(images, bias), out, pairs)
    return out


def pool_pairs(window: ShapeLike, stride: ShapeLike | None, padding: ShapeLike) -> list[Shape]:
    return [as_pair(each) for each in (window, window if stride is None else stride, padding)]


def pool(x: Array, pairs: list[Shape], averages: bool) -> Array:
    out = empty(_native.pooled_shape(x, pairs), x.dtype, x.device)
    _native.pool(x.contiguous(), out, pairs, averages)
    return out


def max_pool(x: ArrayLike, window: ShapeLike = 2, stride: ShapeLike | None = None, padding: ShapeLike = 0) -> Array:
    return pool(asarray(x), pool_pairs(window, stride, padding), False)


def average_pool(x: ArrayLike, window: ShapeLike = 2, stride: ShapeLike | None = None, padding: ShapeLike = 0) -> Array:
    return pool(asarray(x), pool_pairs(window, stride, padding), True)
