"""Times PyTorch on the work of `lanewise bench train`, and by its method. Prints lines of `NAME FIGURE`."""

import argparse
import statistics
import time
from collections.abc import Callable
from functools import partial

import torch
from torch import nn
from torch.nn import functional

TIMED_RUNS = 5
VOCABULARY, WIDTH, HIDDEN, LAYERS, HEADS, CONTEXT, BATCH = 32000, 768, 2048, 12, 12, 1024, 16


def time_steps(step: Callable[[], object], count: int) -> float:
    """The median time of `count` steps, after as many to warm up."""
    times = []
    for _ in range(1 + TIMED_RUNS):
        start = time.perf_counter()
        for _ in range(count):
            step()
        if torch.cuda.is_initialized():
            torch.cuda.synchronize()
        times.append(time.perf_counter() - start)
    return statistics.median(times[1:])


def mnist(is_gpu: bool) -> None:
    """One batch serves every step, so PyTorch is spared the shuffling and the scaling."""
    network = nn.Sequential(nn.Linear(784, 128), nn.ReLU(), nn.Linear(128, 10))
    adam = torch.optim.Adam(network.parameters(), fused=True, capturable=is_gpu)
    images, labels = torch.rand(100, 784), torch.randint(10, (100,))

    def step() -> None:
        adam.zero_grad()
        functional.cross_entropy(network(images), labels).backward()
        adam.step()

    if not is_gpu:
        print("eager", time_steps(step, 600))
        return
    with torch.cuda.stream(torch.cuda.Stream()):
        time_steps(step, 1)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        step()
    print("graph", time_steps(graph.replay, 600))


def llama_loss(weights: dict[str, torch.Tensor], turns: torch.Tensor, tokens: torch.Tensor) -> torch.Tensor:
    def norm(x: torch.Tensor, name: str) -> torch.Tensor:
        return functional.rms_norm(x, (WIDTH,), weights[name], 1e-5)

    def heads(x: torch.Tensor, name: str) -> torch.Tensor:
        return functional.linear(x, weights[name]).view(BATCH, CONTEXT, HEADS, -1).transpose(1, 2)

    def rope(x: torch.Tensor) -> torch.Tensor:
        low, high = x.chunk(2, -1)
        return x * turns[0] + torch.cat((-high, low), -1) * turns[1]

    x = functional.embedding(tokens[:, :-1], weights["table"])
    for layer in range(LAYERS):
        normed = norm(x, f"{layer}.first")
        q, k, v = (heads(normed, f"{layer}.{name}") for name in "qkv")
        mixed = functional.scaled_dot_product_attention(rope(q), rope(k), v, is_causal=True)
        x = x + functional.linear(mixed.transpose(1, 2).flatten(2), weights[f"{layer}.o"])
        normed = norm(x, f"{layer}.second")
        gate, up = (functional.linear(normed, weights[f"{layer}.{name}"]) for name in ("gate", "up"))
        x = x + functional.linear(functional.silu(gate) * up, weights[f"{layer}.down"])
    logits = functional.linear(norm(x, "last"), weights["table"])
    return functional.cross_entropy(logits.flatten(0, 1), tokens[:, 1:].flatten())


def llama(name: str, dtype: torch.dtype) -> None:
    """With f32 weights it runs under autocast, which is the same work as ours. With bf16 ones it does less."""
    shapes = dict.fromkeys("qkvo", (WIDTH, WIDTH)) | dict.fromkeys(("gate", "up"), (HIDDEN, WIDTH))
    shapes["down"] = (WIDTH, HIDDEN)
    weights = {"table": torch.randn(VOCABULARY, WIDTH) * 0.02, "last": torch.ones(WIDTH)}
    for layer in range(LAYERS):
        weights |= {f"{layer}.{part}": torch.randn(shape) * 0.02 for part, shape in shapes.items()}
        weights |= {f"{layer}.{part}": torch.ones(WIDTH) for part in ("first", "second")}
    weights = {part: weight.to(dtype).requires_grad_() for part, weight in weights.items()}
    size = WIDTH // HEADS
    angles = torch.outer(torch.arange(CONTEXT), 1e4 ** (-torch.arange(0, size, 2) / size)).repeat(1, 2)
    turns = torch.stack((angles.cos(), angles.sin())).bfloat16()
    tokens = torch.randint(VOCABULARY, (BATCH, CONTEXT + 1))
    adam = torch.optim.AdamW(weights.values(), 3e-4, fused=True)
    loss = partial(llama_loss, weights, turns, tokens)

    def step() -> None:
        adam.zero_grad()
        with torch.autocast("cuda", torch.bfloat16, enabled=dtype == torch.float32):
            value = loss()
        value.backward()
        nn.utils.clip_grad_norm_(weights.values(), 1)
        adam.step()

    torch.cuda.reset_peak_memory_stats()
    print(name, time_steps(step, 4) / 4)
    print(f"{name}-bytes", torch.cuda.max_memory_allocated())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", choices=("mnist", "llama"))
    parser.add_argument("--gpu", type=int, default=0, help="CUDA's number for it")
    parser.add_argument("--cpu", action="store_true", help="use the processor, for mnist")
    arguments = parser.parse_args()
    if not arguments.cpu:
        torch.cuda.set_device(arguments.gpu)
        torch.set_default_device("cuda")
    if arguments.model == "mnist":
        mnist(not arguments.cpu)
    elif arguments.cpu:
        parser.error("llama needs a GPU")
    else:
        llama("autocast", torch.float32)
        llama("all-bf16", torch.bfloat16)


if __name__ == "__main__":
    main()
