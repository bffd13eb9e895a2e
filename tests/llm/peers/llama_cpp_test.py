"""GGUF files pass both ways between Lanewise and llama.cpp, and give the same tokens in each."""

import contextlib
import copy
import json
import logging
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path

import httpx
import numpy
import torch
import transformers as hf
from transformers_oracle import FAMILIES, SMALL, random_model

from harness import CommandTest
from scripted_model import write_tokenizer
from serving import PATIENCE_SECONDS, wait_until

PROGRAMS = Path(sys.executable).parent
EXACT = ["-t", "1", "-ctk", "f32", "-ctv", "f32", "-fa", "off", "--no-warmup"]
NEW_TOKENS = 24
ODD_SCALES = ("gemma2", "gemma3")
WORDS = ["ab", *(f"<{number}>" for number in range(SMALL["vocab_size"] - 256 - 2))]
hf.logging.set_verbosity_error()
hf.logging.disable_progress_bar()


def save_model(config, folder):
    config = copy.deepcopy(config)
    config.bos_token_id = config.eos_token_id = config.pad_token_id = None
    # llama.cpp applies a window in Gemma alone.
    if getattr(config, "sliding_window", None) and not config.model_type.startswith("gemma"):
        config.sliding_window = 4096
    config.n_ctx = config.max_position_embeddings  # The converter reads GPT-2's context from this.
    model = random_model(config)
    # These never win: the end token, and the bytes that llama.cpp's server would hold back as part of a character.
    model.get_output_embeddings().weight[[*range(128, 256), -1]] = 0
    model.save_pretrained(folder)
    write_tokenizer(folder, WORDS, ["<|end|>"])
    return folder


def convert(folder, target):
    """By llama.cpp's converter. It knows only real tokenizers, so it is given the vocabulary."""
    import conversion
    import gguf

    def set_vocab():
        tokenizer = json.loads((folder / "tokenizer.json").read_text())["model"]
        writer = converter.gguf_writer
        writer.add_tokenizer_model("gpt2")
        writer.add_tokenizer_pre("gpt-2")
        writer.add_token_list([*tokenizer["vocab"], "<|end|>"])
        writer.add_token_types([gguf.TokenType.NORMAL] * len(tokenizer["vocab"]) + [gguf.TokenType.CONTROL])
        writer.add_token_merges(tokenizer["merges"])
        writer.add_bos_token_id(len(tokenizer["vocab"]))
        writer.add_eos_token_id(len(tokenizer["vocab"]))

    architecture = json.loads((folder / "config.json").read_text())["architectures"][0]
    converter = conversion.get_model_class(architecture)(folder, gguf.LlamaFileType.ALL_F32, target, eager=True)
    converter.set_vocab = set_vocab
    converter.write()
    return target


class Peer(CommandTest):
    def setUp(self):
        super().setUp()
        if not (source := os.environ.get("LANEWISE_PEER_SOURCE")):
            self.skipTest("LANEWISE_PEER_SOURCE names no folder with llama.cpp's converter")
        sys.path[:0] = [source, f"{source}/gguf-py"]
        logging.disable(logging.WARNING)

    def ours(self, model, prompt):
        flags = ["--prompt", prompt, "--max-tokens", str(NEW_TOKENS), "--temperature", "0", "--device", "cpu"]
        return json.loads(self.lanewise("generate", model, *flags, "--json", "--logprobs").stdout)

    def theirs(self, model, prompt):
        socket = self.folder / "peer.sock"
        socket.unlink(missing_ok=True)
        command = [PROGRAMS / "llama-server", "-m", model, *EXACT, "-c", "512", "-np", "1", "--host", socket]
        with tempfile.TemporaryFile() as log, subprocess.Popen(command, stdout=log, stderr=log) as server:

            def is_ready():
                self.assertIsNone(server.poll(), os.pread(log.fileno(), 1 << 16, 0).decode())
                with contextlib.suppress(httpx.TransportError):
                    return socket.exists() and client.get("/health").is_success

            try:
                transport = httpx.HTTPTransport(uds=str(socket))
                with httpx.Client(transport=transport, base_url="http://localhost", timeout=PATIENCE_SECONDS) as client:
                    wait_until(is_ready)
                    request = {"prompt": prompt, "n_predict": NEW_TOKENS, "temperature": 0, "n_probs": 1}
                    tokens = client.post("/completion", json=request).json()["completion_probabilities"]
            finally:
                server.kill()
        return {"ids": [token["id"] for token in tokens], "logprobs": [token["logprob"] for token in tokens]}

    def test_each_family_gives_the_same_tokens_from_either_converter_in_either_engine(self):
        cases = dict(FAMILIES)
        del cases["qwen3-raw-routes"]  # llama.cpp always normalises the routes.
        # Its converter drops Gemma's scale for the scores, so it gets models with the usual one.
        for name in ODD_SCALES:
            cases[f"{name}-usual"] = usual, _ = copy.deepcopy(cases[name])
            usual.query_pre_attn_scalar = usual.head_dim
        for index, (name, (config, length)) in enumerate(cases.items()):
            with self.subTest(name=name):
                folder = save_model(config, self.folder / str(index))
                prompt = "".join(random.Random(name).choices("cdefghij klm,.", k=min(length, 200)))
                want = self.ours(folder, prompt)
                self.assertEqual(len(want["ids"]), NEW_TOKENS)
                self.lanewise("quantize", folder, folder / "ours.gguf", "--type", "F32")
                theirs = [] if name in ODD_SCALES else [convert(folder, folder / "theirs.gguf")]
                for file in (folder / "ours.gguf", *theirs):
                    for engine in (self.ours, self.theirs):
                        found, where = engine(file, prompt), f"{file.name} in {engine.__name__}"
                        self.assertEqual(found["ids"], want["ids"], where)
                        # llama.cpp looks GELU up in a table of f16.
                        numpy.testing.assert_allclose(found["logprobs"], want["logprobs"], atol=5e-3, err_msg=where)

    def test_quantised_files_pass_both_ways(self):
        shape = SMALL | {"hidden_size": 256, "intermediate_size": 512, "initializer_range": 0.05}
        folder = save_model(hf.LlamaConfig(**shape), self.folder / "model")
        ours, theirs = (
            ("Q8_0", "Q4_0", "Q4_K_M", "F16"),
            ("Q5_K_M", "Q3_K_M", "Q2_K", "IQ4_XS", "IQ4_NL", "Q4_1", "Q5_1"),
        )
        for kind in ours:
            self.lanewise("quantize", folder, f"{kind}.gguf", "--type", kind)
        for kind in theirs:
            self.execute(PROGRAMS / "llama-quantize", "F16.gguf", f"{kind}.gguf", kind, "1")
        for kind in ours + theirs:
            one, other = (engine(self.folder / f"{kind}.gguf", "a bad cab") for engine in (self.ours, self.theirs))
            # Each rounds the activations in its own way, so at a near tie the texts may part.
            alike = len(os.path.commonprefix([one["ids"], other["ids"]])) + 1
            numpy.testing.assert_allclose(one["logprobs"][:alike], other["logprobs"][:alike], atol=0.1, err_msg=kind)
            self.assertGreater(alike, 1, kind)

    def test_perplexity_is_that_of_transformers(self):
        folder = save_model(hf.LlamaConfig(**SMALL), self.folder / "model")
        text = "".join(random.Random(1).choices("cdefghij klm,.", k=600))
        report = self.lanewise(
            "bench", "perplexity", folder, "--file", self.write("text", text), "--context", "128"
        ).stdout
        chunks = torch.tensor(list(text.encode()[:512])).view(4, 128)
        scored = chunks.masked_fill(torch.arange(128) <= 64, -100)
        loss = hf.AutoModelForCausalLM.from_pretrained(folder)(chunks, labels=scored).loss
        self.assertAlmostEqual(float(report.split()[1]) / loss.exp().item(), 1, delta=1e-4)
