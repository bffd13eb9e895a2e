"""A Llama model's logits from PyTorch in f32, and from llama.cpp's library, for llm_record.py."""

import ctypes
from pathlib import Path
from typing import Any

import gguf
import torch
from torch.nn import functional


def halves(blocks: torch.Tensor, start: int) -> torch.Tensor:
    return blocks[:, start : start + 2].contiguous().view(torch.float16).float()


def nibbles(codes: torch.Tensor, run: int) -> torch.Tensor:
    """Each run of bytes holds that many values in its low bits, and as many more in its high bits."""
    runs = codes.reshape(len(codes), -1, 1, run)
    return torch.cat([runs & 15, runs >> 4], 2).flatten(1)


def decode_blocks(kind: str, blocks: torch.Tensor) -> torch.Tensor:
    if kind == "Q4_0":
        return halves(blocks, 0) * (nibbles(blocks[:, 2:], 16).float() - 8)
    if kind == "Q4_K":
        first, second, third = blocks[:, 4:16].split(4, 1)
        scales = halves(blocks, 0) * torch.cat([first & 63, third & 15 | first >> 6 << 4], 1)
        minima = halves(blocks, 2) * torch.cat([second & 63, third >> 4 | second >> 6 << 4], 1)
        return scales[..., None] * nibbles(blocks[:, 16:], 32).view(-1, 8, 32) - minima[..., None]
    if kind == "Q6_K":
        uppers = torch.cat([blocks[:, 128:192].reshape(-1, 2, 1, 32) >> shift & 3 for shift in (0, 2, 4, 6)], 2)
        codes = (nibbles(blocks[:, :128], 64) | uppers.flatten(1) << 4).float() - 32
        scales = halves(blocks, 208) * blocks[:, 192:208].contiguous().view(torch.int8)
        return scales[..., None] * codes.view(-1, 16, 16)
    raise ValueError(f"the reference does not decode {kind}")


def reference_logits(path: Path, texts: list[list[int]]) -> list[torch.Tensor]:
    """Those that follow each text."""
    reader = gguf.GGUFReader(path)
    tensors = {tensor.name: tensor for tensor in reader.tensors}
    heads, kv_heads, epsilon, layers = (
        reader.fields[f"llama.{key}"].contents()
        for key in (
            "attention.head_count",
            "attention.head_count_kv",
            "attention.layer_norm_rms_epsilon",
            "block_count",
        )
    )

    def weight(name: str) -> torch.Tensor:
        tensor = tensors[f"{name}.weight"]
        data = torch.tensor(tensor.data, device="cuda")
        if data.is_floating_point():
            return data.float()
        blocks = data.view(-1, gguf.GGML_QUANT_SIZES[tensor.tensor_type][1])
        return decode_blocks(tensor.tensor_type.name, blocks).reshape(len(data), -1)

    def normed(x: torch.Tensor, name: str) -> torch.Tensor:
        return functional.rms_norm(x, x.shape[-1:], weight(name), epsilon)

    def turned(x: torch.Tensor) -> torch.Tensor:
        frequencies = 10000 ** -(torch.arange(0, x.shape[-1], 2, dtype=torch.float64) / x.shape[-1])
        turns = torch.exp(1j * torch.outer(torch.arange(x.shape[-2]), frequencies)).to(x.device, torch.complex64)
        return torch.view_as_real(torch.view_as_complex(x.unflatten(-1, (-1, 2))) * turns).flatten(-2)

    longest = max(map(len, texts))
    x = weight("token_embd")[torch.tensor([text + [0] * (longest - len(text)) for text in texts])]
    for layer in (f"blk.{index}." for index in range(layers)):
        y = normed(x, layer + "attn_norm")
        q, k, v = (
            (y @ weight(layer + name).T).unflatten(-1, (count, -1)).transpose(1, 2).repeat_interleave(heads // count, 1)
            for name, count in (("attn_q", heads), ("attn_k", kv_heads), ("attn_v", kv_heads))
        )
        scores = (
            turned(q) @ turned(k).mT / q.shape[-1] ** 0.5 + torch.full((longest, longest), -torch.inf).triu(1).cuda()
        )
        x = x + (scores.softmax(-1) @ v).transpose(1, 2).flatten(2) @ weight(layer + "attn_output").T
        y = normed(x, layer + "ffn_norm")
        hidden = functional.silu(y @ weight(layer + "ffn_gate").T) * (y @ weight(layer + "ffn_up").T)
        x = x + hidden @ weight(layer + "ffn_down").T
    last = torch.stack([own[len(text) - 1] for own, text in zip(x, texts, strict=True)])
    return list((normed(last, "output_norm") @ weight("output").T).cpu())


class Opaque(ctypes.Structure):
    """Stands for any of llama.cpp's structures that are only passed on. All are smaller, and travel in memory."""

    _fields_ = (("bytes", ctypes.c_uint64 * 128),)


def peer_logits(folder: Path, path: Path, texts: list[tuple[list[int], int]]) -> list[torch.Tensor]:
    """Those that follow each text of up to 512 tokens, read so many at a time, with llama.cpp's default settings."""
    library = ctypes.CDLL(str(folder / "libllama.so"))

    def call(name: str, result: Any, *arguments: Any) -> Any:
        function = getattr(library, f"llama_{name}")
        function.restype = result
        value = function(*arguments)
        if result is ctypes.c_void_p and not value:
            raise RuntimeError(f"llama_{name} failed")
        return ctypes.c_void_p(value) if result is ctypes.c_void_p else value

    call("backend_init", None)
    model = call("model_load_from_file", ctypes.c_void_p, bytes(path), call("model_default_params", Opaque))
    vocabulary = call("vocab_n_tokens", ctypes.c_int, call("model_get_vocab", ctypes.c_void_p, model))
    results = []
    for tokens, step in texts:
        context = call("init_from_model", ctypes.c_void_p, model, call("context_default_params", Opaque))
        for first in range(0, len(tokens), step):
            own = tokens[first : first + step]
            array = (ctypes.c_int32 * len(own))(*own)
            if call("decode", ctypes.c_int, context, call("batch_get_one", Opaque, array, len(own))) != 0:
                raise RuntimeError("llama_decode failed")
        results.append(torch.tensor(call("get_logits_ith", ctypes.POINTER(ctypes.c_float), context, -1)[:vocabulary]))
        call("free", None, context)
    call("model_free", None, model)
    return results
