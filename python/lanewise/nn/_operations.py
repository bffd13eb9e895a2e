"""Operations on tensors, as PyTorch defines them."""

from .._network import pool_pairs
from .._shapes import ShapeLike, as_pair
from ..errors import ShapeError
from ._graph import Tensor, apply


def exp(x: Tensor) -> Tensor:
    return apply("exp", x)


def log(x: Tensor) -> Tensor:
    return apply("log", x)


def sqrt(x: Tensor) -> Tensor:
    return apply("sqrt", x)


def relu(x: Tensor) -> Tensor:
    return apply("relu", x)


def gelu(x: Tensor) -> Tensor:
    return apply("gelu", x)


def silu(x: Tensor) -> Tensor:
    return apply("silu", x)


def tanh(x: Tensor) -> Tensor:
    return apply("tanh", x)


def sigmoid(x: Tensor) -> Tensor:
    return apply("sigmoid", x)


def softmax(x: Tensor) -> Tensor:
    return apply("softmax", x)


def log_softmax(x: Tensor) -> Tensor:
    return apply("log_softmax", x)


def linear(x: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    return apply("linear", x, weight, bias)


def layer_norm(x: Tensor, weight: Tensor, bias: Tensor, epsilon: float = 1e-5) -> Tensor:
    return apply("layer_norm", x, weight, bias, epsilon)


def rms_norm(x: Tensor, weight: Tensor, epsilon: float = 1e-5) -> Tensor:
    return apply("rms_norm", x, weight, epsilon)


def embedding(table: Tensor, indices: Tensor) -> Tensor:
    return apply("embedding", table, indices)


def windows(sequence: Tensor, starts: Tensor, length: int) -> Tensor:
    """For each start, that many integers of the sequence from there."""
    return apply("windows", sequence, starts, length)


def rope(x: Tensor, base: float = 10_000) -> Tensor:
    """Of (batch, positions, heads, size)."""
    return apply("rope", x, base)


def attention(q: Tensor, k: Tensor, v: Tensor, *, is_causal: bool = False, scale: float | None = None) -> Tensor:
    """Each is (batch, heads, positions, size)."""
    return apply("attention", q, k, v, (is_causal, scale))


def convolve(
    x: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    stride: ShapeLike = 1,
    padding: ShapeLike = 0,
    dilation: ShapeLike = 1,
) -> Tensor:
    """Images are (batch, height, width, channels), and the weight is (outputs, channels, height, width)."""
    return apply("convolve", x, weight, bias, [as_pair(each) for each in (stride, padding, dilation)])


def max_pool(x: Tensor, window: ShapeLike = 2, stride: ShapeLike | None = None, padding: ShapeLike = 0) -> Tensor:
    return apply("max_pool", x, pool_pairs(window, stride, padding))


def average_pool(x: Tensor, window: ShapeLike = 2, stride: ShapeLike | None = None, padding: ShapeLike = 0) -> Tensor:
    return apply("average_pool", x, pool_pairs(window, stride, padding))


def dropout(x: Tensor, probability: float) -> Tensor:
    return apply("dropout", x, probability)


def cross_entropy(logits: Tensor, labels: Tensor) -> Tensor:
    return apply("cross_entropy", logits, labels)


def mean_squared_error(found: Tensor, wanted: Tensor) -> Tensor:
    return apply("mean_squared_error", found, wanted)


def shuffled(examples: Tensor, labels: Tensor, batch: int) -> tuple[Tensor, Tensor]:
    """Each training step's part of both."""
    if not examples.shape or examples.shape[:1] != labels.shape[:1]:
        raise ShapeError(f"shapes {examples.shape} and {labels.shape} must have the same first size")
    indices = examples.graph.shuffled_indices(examples.shape[0], batch)
    return embedding(examples, indices), embedding(labels, indices)
