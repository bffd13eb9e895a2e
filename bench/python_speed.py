"""Times what Python adds: a launch beside CuPy's, a product and generation beside C++, and the import."""

import argparse
import itertools
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial

import numpy

import lanewise as lw

AXPY = """void axpy(lanewise::Index i, float a, lanewise::Slice<const float> x, lanewise::Slice<const float> y,
          lanewise::Disjoint<float> out) { out[i] = a * x[i] + y[i]; }"""
CUDA_AXPY = """extern "C" __global__ void axpy(float a, const float* x, const float* y, float* out) {
    out[threadIdx.x] = a * x[threadIdx.x] + y[threadIdx.x]; }"""


def output_of(*arguments: str) -> str:
    return subprocess.run([sys.executable, *arguments], stdout=subprocess.PIPE, text=True, check=True).stdout


def seconds_of(call: Callable[[], object], count: int) -> float:
    start = time.perf_counter()
    for _ in range(count):
        call()
    return (time.perf_counter() - start) / count


def time_import() -> None:
    program = "import time; start = time.perf_counter(); import lanewise; print(time.perf_counter() - start)"
    print(f"import: {statistics.median(float(output_of('-c', program)) for _ in range(7)):.3f} s")


def time_launches() -> None:
    """The host's time for three arrays and a float, in batches that alternate."""
    import cupy
    import torch

    kernel, peer = lw.Kernel(AXPY, "axpy"), cupy.RawKernel(CUDA_AXPY, "axpy")
    gain, (x, y, z) = numpy.float32(2), (torch.zeros(256, device="cuda") for _ in range(3))
    peer_arguments = (gain, *(cupy.zeros(256, "float32") for _ in range(3)))
    tensors = itertools.cycle([(256, 2.0, *(torch.zeros(256, device="cuda") for _ in range(3))) for _ in range(200)])
    calls: dict[str, Callable[[], object]] = {
        "on our arrays": partial(kernel, 256, 2.0, *(lw.zeros(256) for _ in range(3))),
        "on PyTorch's tensors": partial(kernel, 256, 2.0, x, y, z),
        "on other tensors each time": lambda: kernel(*next(tensors)),
        "by CuPy's RawKernel": partial(peer, (1,), (256,), peer_arguments),
        "by CuPy on tensors' addresses": lambda: peer((1,), (256,), (gain, x.data_ptr(), y.data_ptr(), z.data_ptr())),
    }
    samples: dict[str, list[float]] = {name: [] for name in calls}
    for _ in range(101):
        for name, call in calls.items():
            samples[name].append(seconds_of(call, 200))
            cupy.cuda.runtime.deviceSynchronize()
    for name, times in samples.items():
        print(f"a launch {name}: {statistics.median(times) * 1e6:.2f} µs")


def time_product(side: int) -> None:
    a, b = (lw.Generator(seed).uniform((side, side), -1, 1) for seed in (1, 2))
    rates = []
    for _ in range(8):
        start = a.device.stream.mark()
        seconds_of(lambda: a @ b, 10)
        rates.append(10 * 2 * side**3 / a.device.stream.mark().seconds_since(start) / 1e12)
    print(f"a product of side {side} in float32: {statistics.median(rates[1:]):.2f} TFLOP/s, and in C++:")
    print(output_of("-m", "lanewise", "bench", "algo", "--only", "gemm-f32"))


def time_generation(name: str, tokenizer: str, tokens: int) -> None:
    model = lw.llm.Model(name, context=tokens + 1, parallel=1, tokenizer=tokenizer)

    def generate() -> None:
        """Each token's text passes through Python."""
        list(model.generate("", max_tokens=tokens, temperature=0, ignores_end_token=True))

    rates = [tokens / seconds_of(generate, 1) for _ in range(6)][1:]
    print(f"generation: {statistics.mean(rates):.1f} ± {statistics.stdev(rates):.1f} tokens/s, and in C++:")
    print(output_of("-m", "lanewise", "bench", "llm", name, "--tokens", str(tokens)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", help="a GGUF file, such as `lanewise bench llm --keep` writes")
    parser.add_argument("--tokenizer", default="", help="one with a start token, for a file that has none")
    arguments = parser.parse_args()
    print(lw.current_device().model)
    time_import()
    if lw.current_device().kind == "cuda":
        time_launches()
        time_product(4096)
    if arguments.model:
        time_generation(arguments.model, arguments.tokenizer, 256)


if __name__ == "__main__":
    main()
