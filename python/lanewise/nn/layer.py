"""Operations that make their own parameters, `NAME.weight` and `NAME.bias`, with PyTorch's layouts and first values."""

from .._shapes import ShapeLike, as_pair
from ._graph import Tensor, apply

__all__ = ["convolution", "embedding", "layer_norm", "linear", "rms_norm"]


def linear(name: str, x: Tensor, outputs: int, *, bias: bool = True) -> Tensor:
    return apply("layer::linear", name, x, outputs, bias)


def convolution(
    name: str,
    x: Tensor,
    outputs: int,
    side: int,
    stride: ShapeLike = 1,
    padding: ShapeLike = 0,
    dilation: ShapeLike = 1,
) -> Tensor:
    return apply("layer::convolution", name, x, outputs, side, [as_pair(each) for each in (stride, padding, dilation)])


def embedding(name: str, indices: Tensor, count: int, size: int) -> Tensor:
    return apply("layer::embedding", name, indices, count, size)


def layer_norm(name: str, x: Tensor, epsilon: float = 1e-5) -> Tensor:
    return apply("layer::layer_norm", name, x, epsilon)


def rms_norm(name: str, x: Tensor, epsilon: float = 1e-5) -> Tensor:
    return apply("layer::rms_norm", name, x, epsilon)
