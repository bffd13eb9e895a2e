"""Times NVIDIA's libraries, through PyTorch and CuPy, on the work of `lanewise bench algo`, and by its method.

Prints a line of `NAME SECONDS` for each case. A name with no peer here is passed over.
"""

import argparse
import math
import statistics
import sys
from collections.abc import Callable
from functools import partial

import cupy
import torch
from torch.nn import functional

Call = Callable[[], object]

LEAST_SAMPLE_SECONDS = 2e-3
WARM_UP_SECONDS = 0.05
TIMED_SECONDS = 0.2
LEAST_SAMPLES = 3

VECTOR_LENGTH = 1 << 28
GEMM_SIDE = 4096
GEMV_SIDE = 16384
GRID_SIDE = 3162
GRAPH_BITS = 22
SPMM_COLUMNS = 32


def mark() -> torch.cuda.Event:
    event = torch.cuda.Event(enable_timing=True)
    event.record()
    return event


def time_calls(call: Call, calls_per_sample: int = 1, warm_up_samples: int = 0, samples: int = 1) -> float:
    """The median time of a call. All are queued before the first is awaited."""
    for _ in range(warm_up_samples * calls_per_sample):
        call()
    marks = [mark()]
    for _ in range(samples):
        for _ in range(calls_per_sample):
            call()
        marks.append(mark())
    torch.cuda.synchronize()
    milliseconds = [float(marks[i].elapsed_time(marks[i + 1])) for i in range(samples)]
    return statistics.median_high(milliseconds) / 1e3 / calls_per_sample


def unrolled(call: Call, count: int) -> Call:
    """`count` calls as one CUDA graph."""
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        for _ in range(count):
            call()
    replay: Call = graph.replay
    return replay


def measure(call: Call, is_brief: bool) -> float:
    """A brief call is replayed from a graph, since Python could not queue it as fast as the GPU runs it."""
    call()
    torch.cuda.synchronize()
    seconds = time_calls(call, warm_up_samples=1)
    calls = math.ceil(LEAST_SAMPLE_SECONDS / seconds)
    warm_up_samples = math.ceil(WARM_UP_SECONDS / (calls * seconds))
    samples = max(LEAST_SAMPLES, math.ceil(TIMED_SECONDS / (calls * seconds)))
    if is_brief:
        return time_calls(unrolled(call, calls), 1, warm_up_samples, samples) / calls
    return time_calls(call, calls, warm_up_samples, samples)


def uniform(*shape: int, dtype: torch.dtype = torch.float32) -> torch.Tensor:
    """From -1 to 1, as on our side: the values decide how much power a product draws, and so the clock."""
    return torch.empty(shape, device="cuda", dtype=dtype).uniform_(-1, 1)


def transform() -> Call:
    a, b, total = (uniform(VECTOR_LENGTH) for _ in range(3))
    return partial(torch.add, a, b, out=total)


def reduce() -> Call:
    return partial(torch.sum, uniform(VECTOR_LENGTH))


def scan() -> Call:
    return partial(torch.cumsum, uniform(VECTOR_LENGTH), 0, out=uniform(VECTOR_LENGTH))


def random() -> Call:
    return partial(uniform(VECTOR_LENGTH).normal_)


def sort() -> Call:
    """CuPy copies the keys, and has Thrust sort the copy."""
    keys = torch.randint(-(1 << 31), 1 << 31, (1 << 26,), device="cuda", dtype=torch.int32)
    return partial(cupy.sort, cupy.from_dlpack(keys).view(cupy.uint32))


def fft() -> Call:
    return partial(torch.fft.fft, torch.view_as_complex(uniform(1 << 14, 4096, 2)))


def gemm(dtype: torch.dtype, allow_tf32: bool = False) -> Call:
    torch.backends.cuda.matmul.allow_tf32 = allow_tf32
    a, b, c = (uniform(GEMM_SIDE, GEMM_SIDE, dtype=dtype) for _ in range(3))
    return partial(torch.mm, a, b, out=c)


def gemm_int8() -> Call:
    """The second operand is stored by columns, as the tensor cores need of 8-bit values."""
    a, b = (torch.randint(-128, 128, (GEMM_SIDE, GEMM_SIDE), device="cuda", dtype=torch.int8) for _ in range(2))
    return partial(torch._int_mm, a, b.t())


def gemm_bias_gelu() -> Call:
    x, weights, bias = (uniform(*shape, dtype=torch.bfloat16) for shape in ((16384, 1024), (4096, 1024), (4096,)))
    return lambda: functional.gelu(functional.linear(x, weights, bias))


def gemv(is_transposed: bool) -> Call:
    a = uniform(GEMV_SIDE, GEMV_SIDE)
    return partial(torch.mv, a.t() if is_transposed else a, uniform(GEMV_SIDE), out=uniform(GEMV_SIDE))


def dot() -> Call:
    return partial(torch.dot, uniform(VECTOR_LENGTH), uniform(VECTOR_LENGTH))


def axpy() -> Call:
    return partial(uniform(VECTOR_LENGTH).add_, uniform(VECTOR_LENGTH), alpha=0.5)


def attention_heads() -> torch.Tensor:
    return uniform(4, 32, 4096, 128, dtype=torch.bfloat16)


def attention() -> Call:
    return partial(functional.scaled_dot_product_attention, *(attention_heads() for _ in range(3)), is_causal=True)


def attention_backward() -> Call:
    inputs = [attention_heads().requires_grad_() for _ in range(3)]
    output = functional.scaled_dot_product_attention(*inputs, is_causal=True)
    return partial(torch.autograd.grad, output, inputs, attention_heads(), retain_graph=True)


def convolution(side: int, channels: int) -> Call:
    """A 3x3 layer of ResNet-50, with a batch of 64."""
    torch.backends.cudnn.benchmark = True
    images, filters = (
        uniform(*shape, dtype=torch.bfloat16).contiguous(memory_format=torch.channels_last)
        for shape in ((64, channels, side, side), (channels, channels, 3, 3))
    )
    return partial(functional.conv2d, images, filters, padding=1)


def mix(indices: torch.Tensor, seed: int) -> torch.Tensor:
    """`random_bits` of src/cli/bench/algo/inputs.hpp."""
    word = 0xFFFF_FFFF
    bits = (indices + seed * 0x3C6E_F372) * 0x9E37_79B1 & word
    bits = (bits ^ bits >> 15) * 0x85EB_CA77 & word
    bits = (bits ^ bits >> 13) * 0xC2B2_AE3D & word
    return bits ^ bits >> 16


def offsets_of(lengths: torch.Tensor) -> torch.Tensor:
    return functional.pad(lengths.cumsum(0), (1, 0))


def square_csr(offsets: torch.Tensor, columns: torch.Tensor) -> torch.Tensor:
    side = len(offsets) - 1
    values = (mix(torch.arange(len(columns), device="cuda"), 1) >> 8).float() * 2**-23 - 1
    return torch.sparse_csr_tensor(offsets.int(), columns.int(), values, (side, side), check_invariants=False)


def grid() -> torch.Tensor:
    """Each cell of a square grid, with its four neighbours."""
    cells = torch.arange(GRID_SIDE**2, device="cuda")
    y, x = cells // GRID_SIDE, cells % GRID_SIDE
    exists = torch.stack((y > 0, x > 0, x >= 0, x < GRID_SIDE - 1, y < GRID_SIDE - 1), 1)
    neighbours = cells[:, None] + torch.tensor((-GRID_SIDE, -1, 0, 1, GRID_SIDE), device="cuda")
    return square_csr(offsets_of(exists.sum(1)), neighbours[exists])


def power_law() -> torch.Tensor:
    """Zipf's law: of n rows in a shuffled order, the r-th has n / (r + 16) entries, in random rising columns."""
    side = 1 << GRAPH_BITS
    rows = torch.arange(side, device="cuda")
    ranks = rows * 0x9E37_79B1 % side
    ranks = (ranks ^ ranks >> GRAPH_BITS // 2) * 0x85EB_CA77 % side
    lengths = side // (ranks + 16)
    offsets = offsets_of(lengths)
    owners = rows.repeat_interleave(lengths)
    entries = torch.arange(len(owners), device="cuda")
    spacing = side // lengths[owners]
    return square_csr(offsets, (entries - offsets[owners]) * spacing + mix(entries, 2) % spacing)


def spmv(make_matrix: Callable[[], torch.Tensor]) -> Call:
    a = make_matrix()
    x, y = uniform(a.shape[1]), uniform(a.shape[0])
    return partial(torch.addmv, y, a, x, beta=0, out=y)


def spmm(make_matrix: Callable[[], torch.Tensor]) -> Call:
    a = make_matrix()
    b, c = uniform(a.shape[1], SPMM_COLUMNS), uniform(a.shape[0], SPMM_COLUMNS)
    return partial(torch.addmm, c, a, b, beta=0, out=c)


PEERS: dict[str, Callable[[], Call]] = {
    "transform": transform,
    "reduce": reduce,
    "scan": scan,
    "random": random,
    "sort": sort,
    "fft": fft,
    "gemm-bf16": partial(gemm, torch.bfloat16),
    "gemm-f16": partial(gemm, torch.float16),
    "gemm-f32": partial(gemm, torch.float32),
    "gemm-tf32": partial(gemm, torch.float32, allow_tf32=True),
    "gemm-int8": gemm_int8,
    "gemm-bias-gelu": gemm_bias_gelu,
    "gemv": partial(gemv, is_transposed=False),
    "gemv-transposed": partial(gemv, is_transposed=True),
    "dot": dot,
    "axpy": axpy,
    "attention": attention,
    "attention-backward": attention_backward,
    "conv-56": partial(convolution, 56, 64),
    "conv-28": partial(convolution, 28, 128),
    "conv-14": partial(convolution, 14, 256),
    "conv-7": partial(convolution, 7, 512),
    "spmv-grid": partial(spmv, grid),
    "spmv-power-law": partial(spmv, power_law),
    "spmm-grid": partial(spmm, grid),
    "spmm-power-law": partial(spmm, power_law),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=list(PEERS), help="the cases; all by default")
    parser.add_argument("--gpu", type=int, default=0, help="CUDA's number for it")
    arguments = parser.parse_args()
    torch.cuda.set_device(arguments.gpu)
    cupy.cuda.Device(arguments.gpu).use()
    for name in filter(PEERS.__contains__, arguments.names):
        try:
            print(name, f"{measure(PEERS[name](), is_brief=name.startswith('conv-')):.6g}", flush=True)
        except RuntimeError as error:
            print(f"{name}: the peer failed: {error}", file=sys.stderr)


if __name__ == "__main__":
    main()
