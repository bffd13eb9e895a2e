"""Repeats the GPU's language-model figures in docs/performance.md, beside llama.cpp, and prints them as Markdown.

It needs an NVIDIA GPU, PyTorch, the package `gguf`, and 17 GB in TMPDIR.
"""

import argparse
import json
import re
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import gguf
import torch

from llm_logits import peer_logits, reference_logits

SEVEN, EIGHT, TINY, STORIES = "llama2-7b-q4_0", "llama3-8b-q4_k", "tinyllama-q4_0", "stories110m-f16"
QWEN, GEMMA = "qwen2.5-7b-q4_k", "gemma3-4b-q4_0"


@dataclass(frozen=True)
class Work:
    name: str
    tokens: int = 128
    depth: int = 0
    texts: int = 1
    is_prompt: bool = False
    device: str = "cuda"

    def flags(self) -> list[str]:
        sizes = f"--tokens {self.tokens} --depth {self.depth} --texts {self.texts} --device {self.device}"
        return sizes.split() + ["--prompt"] * self.is_prompt


DECODE, DEEP = Work("Decoding"), Work("Decoding at 4,096", depth=4096)
PROMPT, LONG_PROMPT = (Work(f"Prompt of {tokens:,}", tokens, is_prompt=True) for tokens in (512, 2048))
MANY = Work("32 texts at once", depth=128, texts=32)
ROWS = {
    DECODE: (SEVEN, EIGHT, QWEN, GEMMA, TINY, STORIES),
    DEEP: (SEVEN, EIGHT),
    PROMPT: (SEVEN, EIGHT, QWEN, GEMMA),
    LONG_PROMPT: (SEVEN, EIGHT),
    MANY: (EIGHT,),
    Work("Decoding on WebGPU", device="webgpu"): (SEVEN, TINY, STORIES),
}


def output_of(*command: str | Path) -> str:
    finished = subprocess.run(command, capture_output=True, text=True, check=False)
    if finished.returncode != 0:
        raise SystemExit(f"{' '.join(map(str, command))}: status {finished.returncode}\n{finished.stderr[-2000:]}")
    return finished.stdout


def print_row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def print_header(*cells: str) -> None:
    print()
    print_row(*cells)
    print_row(*["---"] * len(cells))


def seconds_of(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    torch.cuda.synchronize()
    return time.perf_counter() - start


def hardware_limits() -> tuple[float, float]:
    """Bytes a second that PyTorch sums, and operations a second in its product of f16 matrices of side 4,096."""
    floats, matrix = torch.randn(1 << 30, device="cuda"), torch.randn(4096, 4096, device="cuda", dtype=torch.float16)
    reading = min(seconds_of(lambda: [floats.sum() for _ in range(10)]) for _ in range(3))
    multiplying = min(seconds_of(lambda: [matrix @ matrix for _ in range(50)]) for _ in range(3))
    return 10 * floats.nbytes / reading, 50 * 2 * 4096**3 / multiplying


def limit_of(path: Path, work: Work, bandwidth: float, arithmetic: float) -> float:
    """Tokens a second, if only the layers' products took time in a prompt, or else only reading weights and cache."""
    tensors = {tensor.name: tensor for tensor in gguf.GGUFReader(path).tensors}
    layers = [tensor for name, tensor in tensors.items() if name.startswith("blk.")]
    if work.is_prompt:
        return arithmetic / (2 * sum(int(tensor.n_elements) for tensor in layers))
    weights = sum(
        int(tensor.n_bytes) for tensor in [*layers, tensors.get("output.weight", tensors["token_embd.weight"])]
    )
    cell = sum(4 * int(tensor.shape[1]) for tensor in layers if tensor.name.endswith("attn_k.weight"))
    return work.texts * bandwidth / (weights + work.texts * cell * (work.depth + work.tokens / 2))


def peak_memory(*command: str | Path) -> int:
    """The most MiB that the command adds to those in use on the device."""
    free = least = torch.cuda.mem_get_info()[0]
    with ThreadPoolExecutor() as pool:
        running = pool.submit(output_of, *command)
        while not running.done():
            least = min(least, torch.cuda.mem_get_info()[0])
            time.sleep(0.005)
        running.result()
    return int(free - least) >> 20


def chart_of(bars: list[tuple[str, float]]) -> str:
    left, step, height = 300, 20, 20 * len(bars) + 44
    unit = 360 / max(ratio for _, ratio in bars)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 720 {height}" font-family="sans-serif" font-size="12">',
        f'<rect width="720" height="{height}" fill="#fff"/>',
        f'<text x="{left + unit:.0f}" y="18" text-anchor="middle">llama.cpp on CUDA</text>',
    ]
    for index, (label, ratio) in enumerate(bars):
        top = 30 + step * index
        parts += [
            f'<text x="{left - 8}" y="{top + 12}" text-anchor="end">{label}</text>',
            f'<rect x="{left}" y="{top}" width="{ratio * unit:.0f}" height="15" fill="#2a6fb0"/>',
            f'<text x="{left + max(ratio, 1) * unit + 6:.0f}" y="{top + 12}">{ratio:.2f}&#215;</text>',
        ]
    return "\n".join([*parts, f'<path d="M{left + unit:.0f} 24V{height - 10}" stroke="#d0502a"/>', "</svg>\n"])


@dataclass(frozen=True)
class Record:
    lanewise: str
    peer: Path
    folder: Path

    def file(self, model: str) -> Path:
        return self.folder / f"{model}.gguf"

    def ours(self, model: str, work: Work, *more: str | Path) -> tuple[str | Path, ...]:
        return (self.lanewise, "bench", "llm", self.file(model), *work.flags(), *more)

    def theirs(self, model: str, work: Work) -> tuple[str | Path, ...]:
        flags = f"-fa 1 -ngl 999 -r 1 --no-warmup -p 0 -n {work.tokens} -d {work.depth}"
        return (self.peer / "llama-bench", "-m", self.file(model), *flags.split())

    def write_model(self, model: str) -> None:
        output_of(self.lanewise, "bench", "llm", model, "--keep", self.file(model), "--tokens", "1")

    def speed(self) -> list[tuple[str, float]]:
        bandwidth, arithmetic = hardware_limits()
        print(f"{torch.cuda.get_device_name()}: {bandwidth / 1e9:,.0f} GB/s, {arithmetic / 1e12:.0f} TFLOP/s")
        print_header("Work", "Model", "Lanewise, tokens/s", "llama.cpp", "Ratio", "Of the limit")
        bars = []
        for work, models in ROWS.items():
            for model in models:
                report = output_of(*self.ours(model, work, "--llama-bench", self.peer / "llama-bench"))
                rates = [(float(mean), float(spread)) for mean, spread in re.findall(r"(\S+) ± (\S+)", report)]
                ratio = rates[0][0] / rates[1][0]
                share = rates[0][0] / limit_of(self.file(model), work, bandwidth, arithmetic)
                cells = (f"{mean:,.0f} ± {spread:,.1f}" for mean, spread in rates)
                print_row(work.name if model == models[0] else "", f"`{model}`", *cells, f"{ratio:.2f}", f"{share:.0%}")
                bars.append((f"{work.name}, {model}", ratio))
        return bars

    def start(self) -> None:
        def timed(command: tuple[str | Path, ...]) -> str:
            times = [seconds_of(lambda: output_of(*command)) for _ in range(6)][1:]
            return f"{statistics.mean(times):.2f} ± {statistics.stdev(times):.2f} s"

        work = Work("A whole process that draws a token", 1)
        print_header("Work", "Model", "Lanewise", "llama.cpp")
        ours = timed(self.ours(SEVEN, work, "--repetitions", "1"))
        print_row(work.name, f"`{SEVEN}`", ours, timed(self.theirs(SEVEN, work)))

    def memory(self) -> None:
        print_header("Model", "Context", "Lanewise, MiB", "llama.cpp")
        for model in (SEVEN, EIGHT):
            for work in (DECODE, DEEP):
                peaks = peak_memory(*self.ours(model, work)), peak_memory(*self.theirs(model, work))
                print_row(f"`{model}`", f"{work.depth + work.tokens:,}", *(f"{peak:,}" for peak in peaks))

    def accuracy(self) -> None:
        print_header("Model", "Work", "Lanewise's error", "llama.cpp's", "Ratio")
        steps = {Work("Decoding", 320): 1, PROMPT: 512, MANY: 32}
        for model in (SEVEN, EIGHT):
            runs = []
            for work in steps:
                output_of(*self.ours(model, work, "--repetitions", "1", "--logits", self.folder / "logits.json"))
                runs.append(json.loads((self.folder / "logits.json").read_text()))
            texts = [run["tokens"] for run in runs]
            peers = peer_logits(self.peer, self.file(model), list(zip(texts, steps.values(), strict=True)))
            for work, run, peer, want in zip(
                steps, runs, peers, reference_logits(self.file(model), texts), strict=True
            ):
                ours, theirs = (float((got - want).norm() / want.norm()) for got in (torch.tensor(run["logits"]), peer))
                print_row(f"`{model}`", work.name, f"{ours:.2%}", f"{theirs:.2%}", f"{ours / theirs:.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", type=Path, help="the folder of llama-bench, llama-batched-bench and libllama.so")
    parser.add_argument("--lanewise", default="lanewise", help="the program")
    parser.add_argument("--chart", type=Path, help="write the ratios to this SVG file")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor() as pool:
        record = Record(arguments.lanewise, arguments.peer.resolve(), Path(folder))
        list(pool.map(record.write_model, ROWS[DECODE]))
        bars = record.speed()
        if arguments.chart:
            unfinished = arguments.chart.with_suffix(".part")
            unfinished.write_text(chart_of(bars))
            unfinished.replace(arguments.chart)
        record.start()
        record.memory()
        record.accuracy()


if __name__ == "__main__":
    main()
