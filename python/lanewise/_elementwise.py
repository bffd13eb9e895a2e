"""Operations element by element, with NumPy's broadcasting."""

from functools import reduce

from . import _native
from ._array import Array, ArrayLike
from ._creation import empty, operands
from ._dtypes import INTEGERS, Number, arithmetic_for, holds, promote, rank_of, with_number
from ._native import DType, Operation
from ._shapes import broadcast_shapes
from .errors import DTypeError, InvalidArgumentError

Operand = Array | Number

COMPARISONS = {"equal", "not_equal", "less", "less_equal"}
OF_FLOATS = {"divide", "sqrt", "exp", "log", "sin", "cos", "tanh"}
OF_INTEGERS = {"invert", "bitwise_and", "bitwise_or", "bitwise_xor", "left_shift", "right_shift"}
OF_COMPLEX = {"negative", "absolute", "add", "subtract", "multiply", "divide", "equal", "not_equal", "where"}
NUMBERS = (bool, int, float, complex)


def as_operands(*given: ArrayLike) -> list[Operand]:
    """Numbers stay numbers, unless there is nothing else."""
    if all(isinstance(each, Array) or type(each) in NUMBERS for each in given) and Array in map(type, given):
        return list(given)
    plain = [
        each.item() if type(each).__module__ == "numpy" and not hasattr(each, "__len__") else each for each in given
    ]
    arrays = iter(operands(*(each for each in plain if type(each) not in NUMBERS)))
    mixed = [each if type(each) in NUMBERS else next(arrays) for each in plain]
    return mixed if any(isinstance(each, Array) for each in mixed) else [*operands(*plain)]


def common_type(inputs: list[Operand]) -> DType:
    dtype = reduce(promote, (each.dtype for each in inputs if isinstance(each, Array)), DType.bool)
    return reduce(with_number, (each for each in inputs if not isinstance(each, Array)), dtype)


def run(operation: Operation, arithmetic: DType, out: Array, inputs: list[Operand], *, is_new: bool = False) -> Array:
    def fitted(operand: Operand) -> Operand:
        if not isinstance(operand, Array):
            return operand
        if operand.dtype is DType.float64 and arithmetic is not DType.float64:
            operand = operand.astype(DType.float32)
        if not is_new and operand is not out and _native.overlap(operand, out):
            operand = operand.copy()
        return operand.broadcast_to(out.shape)

    _native.map(operation, arithmetic, out, [fitted(each) for each in inputs])
    return out


def new_result(inputs: list[Operand], dtype: DType) -> Array:
    arrays = [each for each in inputs if isinstance(each, Array)]
    shapes = dict.fromkeys(each.shape for each in arrays)
    return empty(arrays[0].shape if len(shapes) == 1 else broadcast_shapes(*shapes), dtype, arrays[0].device)


def check_range(dtype: DType, inputs: list[Operand]) -> None:
    for each in inputs:
        if not isinstance(each, Array) and not holds(dtype, each):
            raise InvalidArgumentError(f"{each} is out of range for {dtype.name}")


def apply(name: str, *given: ArrayLike, out: Array | None = None) -> Array:
    inputs = as_operands(*given)
    dtype = common_type(inputs)
    if name in OF_FLOATS and rank_of(dtype) < 2:
        dtype = DType.float32
    if (name in OF_INTEGERS and rank_of(dtype) > 1) or (dtype is DType.complex64 and name not in OF_COMPLEX):
        raise DTypeError(f"{name} is not defined for {dtype.name}")
    arithmetic = arithmetic_for(dtype)
    check_range(arithmetic if name in COMPARISONS else dtype, inputs)
    if name in COMPARISONS:
        if dtype in (DType.float16, DType.bfloat16):
            inputs = [
                *(each if isinstance(each, Array) else assign(new_result(inputs, dtype), each) for each in inputs)
            ]
        dtype = DType.bool
    elif name == "absolute" and dtype is DType.complex64:
        dtype = DType.float32
    if out is None:
        return run(Operation[name], arithmetic, new_result(inputs, dtype), inputs, is_new=True)
    if rank_of(dtype) > rank_of(out.dtype):
        raise DTypeError(f"{name} gives {dtype.name}, which an array of {out.dtype.name} cannot take in place")
    return run(Operation[name], arithmetic, out, inputs)


def assign(out: Array, values: ArrayLike) -> Array:
    """Converts and broadcasts."""
    source = as_operands(out, values)[1]
    check_range(out.dtype, [source])
    own = source.dtype if isinstance(source, Array) else with_number(out.dtype, source)
    arithmetic = arithmetic_for(out.dtype if own in INTEGERS and not isinstance(source, Array) else own)
    if out.dtype is DType.float64:
        arithmetic = DType.float64
        source = source.real
    return run(Operation.copy, arithmetic, out, [source])


def where(condition: ArrayLike, chosen: ArrayLike, otherwise: ArrayLike) -> Array:
    test, *choices = as_operands(condition, chosen, otherwise)
    if not isinstance(test, Array) or test.dtype is not DType.bool:
        test = test != 0
    dtype = common_type(choices)
    check_range(dtype, choices)
    return run(
        Operation.where, arithmetic_for(dtype), new_result([test, *choices], dtype), [test, *choices], is_new=True
    )


def minimum(a: ArrayLike, b: ArrayLike) -> Array:
    return apply("minimum", a, b)


def maximum(a: ArrayLike, b: ArrayLike) -> Array:
    return apply("maximum", a, b)


def sqrt(x: ArrayLike) -> Array:
    return apply("sqrt", x)


def exp(x: ArrayLike) -> Array:
    return apply("exp", x)


def log(x: ArrayLike) -> Array:
    return apply("log", x)


def sin(x: ArrayLike) -> Array:
    return apply("sin", x)


def cos(x: ArrayLike) -> Array:
    return apply("cos", x)


def tanh(x: ArrayLike) -> Array:
    return apply("tanh", x)


def floor(x: ArrayLike) -> Array:
    return apply("floor", x)
