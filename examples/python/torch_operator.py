"""A C++ kernel and its gradient as a PyTorch operator: the snake activation, x + sin(a x)^2 / a."""

from typing import Any

import torch

import lanewise as lw

SOURCE = """
using lanewise::Disjoint, lanewise::Index, lanewise::Slice;

template <class T>
void snake(Index i, T a, Slice<const T> x, Disjoint<T> y) {
    const T sine = std::sin(a * x[i]);
    y[i] = x[i] + sine * sine / a;
}

template <class T>
void snake_backward(Index i, T a, Slice<const T> x, Slice<const T> dy, Disjoint<T> dx) {
    dx[i] = dy[i] * (1 + std::sin(2 * a * x[i]));
}
"""
forward_kernel, backward_kernel = lw.Kernel(SOURCE, "snake"), lw.Kernel(SOURCE, "snake_backward")


def forward(x: torch.Tensor, a: float) -> torch.Tensor:
    y = x.new_empty(x.shape)
    forward_kernel(x.numel(), a, x.contiguous(), y)
    return y


def gradient(x: torch.Tensor, dy: torch.Tensor, a: float) -> torch.Tensor:
    dx = x.new_empty(x.shape)
    backward_kernel(x.numel(), a, x.contiguous(), dy.contiguous(), dx)
    return dx


snake = torch.library.custom_op("lanewise_example::snake", forward, mutates_args=())
snake_backward = torch.library.custom_op("lanewise_example::snake_backward", gradient, mutates_args=())
# These tell torch.compile the results' shapes.
snake.register_fake(lambda x, a: x.new_empty(x.shape))
snake_backward.register_fake(lambda x, dy, a: x.new_empty(x.shape))


def remember(ctx: Any, inputs: tuple[torch.Tensor, float], output: torch.Tensor) -> None:
    ctx.save_for_backward(inputs[0])
    ctx.a = inputs[1]


snake.register_autograd(lambda ctx, dy: (snake_backward(*ctx.saved_tensors, dy, ctx.a), None), setup_context=remember)


def main() -> None:
    device = "cuda" if torch.cuda.is_available() else "cpu"
    x = torch.randn(5, 7, dtype=torch.float64, device=device, requires_grad=True)
    print(f"gradcheck on {device}:", torch.autograd.gradcheck(snake, (x, 0.7)))


if __name__ == "__main__":
    main()
