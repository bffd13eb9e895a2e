"""Element types, and which of them a mixture gives."""

from typing import Any

from ._native import DType
from .errors import DTypeError

DTypeLike = DType | str | type | Any
Number = bool | int | float | complex

INTEGERS = {DType[f"{sign}int{bits}"]: (not sign, bits) for sign in ("", "u") for bits in (8, 16, 32, 64)}
FLOATS = (DType.float16, DType.bfloat16, DType.float32, DType.float64)
OF_PYTHON = {bool: DType.bool, int: DType.int64, float: DType.float32, complex: DType.complex64}


def as_dtype(given: DTypeLike) -> DType:
    """Also from a name, one of Python's number types, or a type of NumPy, PyTorch or JAX."""
    if isinstance(given, DType):
        return given
    if isinstance(given, type) and given in OF_PYTHON:
        return OF_PYTHON[given]
    name = str(getattr(given, "__name__", None) or getattr(given, "name", given)).removeprefix("torch.")
    if name not in DType.__members__:
        raise DTypeError(f"Lanewise has no element type {name!r}; it has {', '.join(DType.__members__)}")
    return DType[name]


def rank_of(dtype: DType) -> int:
    """0 for truth values, 1 for integers, 2 for floats and 3 for complex numbers."""
    return 1 if dtype in INTEGERS else 2 if dtype in FLOATS else 3 if dtype is DType.complex64 else 0


def promote(a: DType, b: DType) -> DType:
    """As in NumPy, but that a float with an integer keeps its size, since not every device has float64."""
    if a is b:
        return a
    if {a, b} == {DType.float64, DType.complex64}:
        raise DTypeError("no type holds both float64 and complex64; convert one with astype")
    if rank_of(a) != rank_of(b):
        return max(a, b, key=rank_of)
    if a in FLOATS:
        return max(a, b, DType.float32, key=FLOATS.index)
    (_, unsigned), (_, signed) = sorted((INTEGERS[a], INTEGERS[b]))
    if INTEGERS[a][0] == INTEGERS[b][0]:
        return max(a, b, key=INTEGERS.__getitem__)
    if unsigned == 64:
        raise DTypeError("no type holds both uint64 and a signed integer; convert one with astype")
    return DType[f"int{max(signed, 2 * unsigned)}"]


def with_number(dtype: DType, number: Number) -> DType:
    """One of Python's numbers takes on the array's type, unless it is of a higher kind."""
    own = next(own for kind, own in OF_PYTHON.items() if isinstance(number, kind))
    return dtype if rank_of(own) <= rank_of(dtype) else promote(dtype, own)


def holds(dtype: DType, number: Number) -> bool:
    if dtype not in INTEGERS or not isinstance(number, int):
        return True
    is_signed, bits = INTEGERS[dtype]
    return number >> (bits - is_signed) in ((0, -1) if is_signed else (0,))


def arithmetic_for(dtype: DType) -> DType:
    """What the kernels compute that type in."""
    if dtype in (DType.uint64, DType.float64, DType.complex64):
        return dtype
    return DType.float32 if dtype in FLOATS else DType.int64
