"""Graphs and their tensors."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Literal

from .. import _native
from .._array import Array, ArrayLike
from .._creation import asarray
from .._dtypes import FLOATS, INTEGERS, DTypeLike, as_dtype, holds
from .._interchange import DeviceLike, as_device
from .._native import DType
from .._shapes import Shape, ShapeLike, as_shape
from ..errors import DTypeError, InvalidArgumentError, ShapeError

if TYPE_CHECKING:
    from numpy.typing import NDArray

Operator = Callable[["Tensor", "Tensor | float"], "Tensor"]

INITIALS = ("constant", "uniform", "normal")


def apply(name: str, *arguments: object) -> Tensor:
    graphs = [each.graph for each in arguments if isinstance(each, Tensor)]
    if not graphs:
        raise DTypeError(f"{name} takes a graph's tensors; make one with Graph.input or Graph.constant")
    return Tensor(
        graphs[0], _native.apply(name, tuple(each._native if isinstance(each, Tensor) else each for each in arguments))
    )


def operators(sign: str) -> tuple[Operator, Operator]:
    return (lambda self, other: apply(sign, self, other)), (lambda self, other: apply(sign, other, self))


class Tensor:
    """A value in a graph. Nothing is computed until a Program or a Trainer runs."""

    __array_ufunc__ = None

    def __init__(self, graph: Graph, native: _native.Tensor) -> None:
        self.graph, self._native = graph, native

    @property
    def shape(self) -> Shape:
        return tuple(self._native.shape())

    @property
    def dtype(self) -> DType:
        return self._native.dtype()

    def write(self, values: ArrayLike) -> None:
        """Sets an input or a parameter."""
        device = self.graph.device
        if self.dtype in INTEGERS:
            values = asarray(values, device=device)
            if values.dtype in FLOATS:
                raise DTypeError(f"a tensor of {self.dtype.name} cannot take {values.dtype.name}")
            if (
                values.dtype is not self.dtype
                and values.size
                and not all(holds(self.dtype, int(end)) for end in (values.min(), values.max()))
            ):
                raise InvalidArgumentError(f"a value is out of range for {self.dtype.name}")
        source = asarray(values, self.dtype, device)
        if source.shape != self.shape:
            raise ShapeError(f"a tensor of shape {self.shape} cannot take values of shape {source.shape}")
        with _native.default_stream(device):
            Array(self._native.memory(device))[...] = source

    def numpy(self) -> NDArray[Any]:
        """Computes it now. To do that often, make a Program."""
        return Program(self).run()[0].numpy()

    def reshape(self, *shape: ShapeLike) -> Tensor:
        return apply("reshape", self, sum(map(as_shape, shape), ()))

    def transpose(self, first: int = -2, second: int = -1) -> Tensor:
        return apply("transpose", self, first, second)

    def permute(self, *order: int) -> Tensor:
        return apply("permute", self, order)

    def slice(self, axis: int, first: int, count: int) -> Tensor:
        return apply("slice", self, axis, first, count)

    def broadcast_to(self, shape: ShapeLike) -> Tensor:
        return apply("broadcast", self, as_shape(shape))

    def detach(self) -> Tensor:
        return apply("detach", self)

    def sum(self, axis: int | None = None, *, keepdims: bool = False) -> Tensor:
        return apply("sum_all", self) if axis is None else apply("sum", self, axis, keepdims)

    def mean(self, axis: int | None = None, *, keepdims: bool = False) -> Tensor:
        return apply("mean_all", self) if axis is None else apply("mean", self, axis, keepdims)

    def max(self, axis: int, *, keepdims: bool = False) -> Tensor:
        return apply("max", self, axis, keepdims)

    __add__, __radd__ = operators("+")
    __sub__, __rsub__ = operators("-")
    __mul__, __rmul__ = operators("*")
    __truediv__, __rtruediv__ = operators("/")

    def __neg__(self) -> Tensor:
        return self * -1

    def __matmul__(self, other: Tensor) -> Tensor:
        return apply("matmul", self, other)

    def __repr__(self) -> str:
        return f"Tensor(shape={self.shape}, dtype={self.dtype.name})"


class Graph:
    """The seed fixes the parameters' first values, the shuffling and the dropout."""

    def __init__(self, device: DeviceLike = None, seed: int = 0) -> None:
        self.device = as_device(device)
        self._native = _native.Graph(self.device, seed % 2**64)

    def input(self, shape: ShapeLike, dtype: DTypeLike = DType.float32) -> Tensor:
        """Zeros, until it is written."""
        return Tensor(self, self._native.input(as_shape(shape), as_dtype(dtype)))

    def constant(self, values: ArrayLike) -> Tensor:
        """Floats become float32, and integers other than uint8 become uint32."""
        array = asarray(values, device="cpu")
        dtype = (
            array.dtype if array.dtype is DType.uint8 else DType.uint32 if array.dtype in INTEGERS else DType.float32
        )
        tensor = self.input(array.shape, dtype)
        tensor.write(array)
        return tensor

    def parameter(
        self,
        name: str,
        shape: ShapeLike,
        initial: Literal["constant", "uniform", "normal"] = "constant",
        scale: float = 0,
    ) -> Tensor:
        """The first call for a name makes it. `scale` is the value, the bound or the deviation."""
        if initial not in INITIALS:
            raise InvalidArgumentError(f"initial is {initial!r}, and must be one of {INITIALS}")
        return Tensor(self, self._native.parameter(name, as_shape(shape), INITIALS.index(initial), scale))

    def parameters(self) -> dict[str, Tensor]:
        return {name: Tensor(self, native) for name, native in self._native.parameters()}

    def shuffled_indices(self, count: int, batch: int) -> Tensor:
        """Each training step's indices below `count`. An epoch is `count // batch` steps in a new order."""
        return Tensor(self, self._native.shuffled_indices(count, batch))

    def save(self, file: str | os.PathLike[str]) -> None:
        """The parameters, as safetensors."""
        self._native.save(file)

    def load(self, file: str | os.PathLike[str]) -> None:
        self._native.load(file)


class Program:
    """Some tensors' computation, optimised and recorded. Dropout does nothing in it."""

    def __init__(self, *outputs: Tensor, precision: DTypeLike = DType.float32) -> None:
        if not outputs or not all(isinstance(each, Tensor) for each in outputs):
            raise InvalidArgumentError("a program has one or more tensors as its outputs")
        self._device = outputs[0].graph.device
        self._native = _native.Program([each._native for each in outputs], as_dtype(precision))

    def run(self) -> list[Array]:
        """Queues it, on what the inputs and the parameters hold."""
        with _native.default_stream(self._device):
            return [Array(output).copy() for output in self._native.run(self._device)]


def gradients(loss: Tensor, variables: Sequence[Tensor]) -> list[Tensor]:
    return [Tensor(loss.graph, each) for each in loss._native.gradients([variable._native for variable in variables])]
