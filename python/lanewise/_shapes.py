"""Arithmetic on shapes and strides."""

import math
import operator
from collections.abc import Iterable, Sequence
from itertools import zip_longest
from typing import SupportsIndex

from .errors import ShapeError

Shape = tuple[int, ...]
ShapeLike = int | Sequence[int]


def as_shape(given: ShapeLike) -> Shape:
    shape = tuple(map(operator.index, given if isinstance(given, Iterable) else (given,)))
    if any(abs(size) >> 62 for size in shape):
        raise ShapeError(f"shape {shape} is too large")
    return shape


def as_pair(given: ShapeLike) -> Shape:
    pair = as_shape(given)
    if len(pair) not in (1, 2) or min(pair) < 0 or max(pair) >> 32:
        raise ShapeError(f"{given} is neither a size nor a height and a width")
    return pair[0], pair[-1]


def as_axis(axis: int, rank: int) -> int:
    if not -rank <= operator.index(axis) < rank:
        raise ShapeError(f"an array of {rank} dimensions has no axis {axis}")
    return axis % rank


def broadcast_shapes(*shapes: Shape) -> Shape:
    axes = [set(sizes) - {1} for sizes in zip_longest(*map(reversed, shapes), fillvalue=1)]
    if any(len(sizes) > 1 for sizes in axes):
        raise ShapeError(f"shapes {' and '.join(map(str, shapes))} do not broadcast")
    return tuple(min(sizes, default=1) for sizes in reversed(axes))


def filled_in(shape: Shape, count: int) -> Shape:
    """With what the other sizes leave in place of a -1."""
    rest = -math.prod(shape)
    whole = tuple(count // rest if size == -1 and rest > 0 else size for size in shape)
    if math.prod(whole) != count or min(whole, default=0) < 0:
        raise ShapeError(f"{count} elements do not fill shape {shape}")
    return whole


def select(shape: Shape, strides: Shape, key: object) -> tuple[Shape, Shape, int]:
    """The shape, strides and offset that integers, slices, None and an ellipsis pick."""
    parts = list(key) if isinstance(key, tuple) else [key]
    ellipses = [place for place, part in enumerate(parts) if part is Ellipsis]
    spare = len(shape) - sum(part is not None and part is not Ellipsis for part in parts)
    if spare < 0 or len(ellipses) > 1:
        raise IndexError(f"too many indices for shape {shape}")
    place = ellipses[0] if ellipses else len(parts)
    parts[place : place + 1] = [slice(None)] * spare
    axes = zip(shape, strides, strict=True)
    kept, offset = [], 0
    for part in parts:
        size, stride = (1, 0) if part is None else next(axes)
        if part is None or isinstance(part, slice):
            picked = range(size)[part or slice(None)]
            kept.append((len(picked), stride * picked.step if len(picked) > 1 else stride))
            offset += stride * picked.start if picked else 0
        elif isinstance(part, SupportsIndex) and not isinstance(part, bool):
            if not -size <= operator.index(part) < size:
                raise IndexError(f"index {part} is out of range for a size of {size}")
            offset += stride * (operator.index(part) % size)
        else:
            raise IndexError("an index is an integer, a slice, None or an ellipsis; see also `take` and `compress`")
    return tuple(size for size, _ in kept), tuple(stride for _, stride in kept), offset
