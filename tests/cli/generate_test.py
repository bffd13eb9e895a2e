import json
import struct

from harness import CommandTest


class Generate(CommandTest):
    def data(self, name):
        return self.shared_files(f"data/llm/{name}")[0]

    def generate(self, model, *arguments):
        return json.loads(self.lanewise("generate", model, "--json", *arguments).stdout)

    def test_greedy_text_equals_llama2_c(self):
        for device in self.devices():
            for case in json.loads(self.data("expected/llama2c-greedy.json").read_text()):
                with self.subTest(device=device, prompt=case["prompt"]):
                    model = self.data(case["model"])
                    options = ["--prompt", case["prompt"], "--tokenizer", self.data(case["tokenizer"])]
                    options += ["--temperature", "0", "--device", device]
                    prompt_ids = self.generate(model, *options, "--max-tokens", "0")["prompt_ids"]
                    # llama2.c's steps count the prompt's positions too.
                    new_tokens = case["steps"] - len(prompt_ids) + 1
                    result = self.lanewise("generate", model, *options, "--max-tokens", str(new_tokens))
                    self.assertEqual(result.stdout, self.data(f"expected/{case['stdout']}").read_text())
                    self.assertIn("tokens/s", result.stderr)

    def test_greedy_tokens_equal_llama_cpp(self):
        cases = [json.loads(line) for line in self.data("expected/llamacpp-greedy.jsonl").read_text().splitlines()]
        # Q4_0 leaves two logits so close that the way activations are rounded decides between them.
        cases = [case for case in cases if "Q4_0" not in case["model"]]
        self.assertEqual(len(cases), 9)
        for device in self.devices():
            for case in cases:
                with self.subTest(device=device, model=case["model"], prompt=case["prompt"]):
                    options = ["--prompt", case["prompt"], "--max-tokens", str(case["new_tokens"])]
                    got = self.generate(self.data(case["model"]), *options, "--temperature", "0", "--device", device)
                    want = {"prompt_ids": case["prompt_ids"], "ids": case["ids"], "text": case["continuation"]}
                    self.assertEqual(got, want)

    def test_any_shard_gives_the_whole_model(self):
        options = ["--prompt", "Once upon a time", "--max-tokens", "40", "--temperature", "0"]
        whole = self.generate(self.data("stories260K-Q4_0.gguf"), *options)
        self.assertTrue(whole["text"].startswith(", there was a little girl named Lily."))
        for shard in self.shared_files("data/llm/split/*.gguf"):
            self.assertEqual(self.generate(shard, *options), whole)

    def test_a_seed_repeats_a_text(self):
        options = [self.data("stories260K.bin"), "--max-tokens", "60", "--temperature", "1", "--seed"]
        first = self.generate(*options, "7")
        self.assertEqual(self.generate(*options, "7"), first)
        self.assertNotEqual(self.generate(*options, "8"), first)

    def test_sampling_flags_stops_and_schemas_take_effect(self):
        options = [self.data("stories260K.bin"), "--prompt", "Once upon a time", "--max-tokens", "40"]
        greedy = self.generate(*options, "--temperature", "0", "--logprobs")
        self.assertEqual(len(greedy["logprobs"]), 40)
        for narrowing in (["--top-k", "1"], ["--top-p", "0"], ["--min-p", "1"]):
            self.assertEqual(self.generate(*options, "--temperature", "5", *narrowing)["ids"], greedy["ids"])
        for penalty in ("--repeat-penalty", "--frequency-penalty", "--presence-penalty"):
            ids = self.generate(*options, "--temperature", "0", penalty, "100")["ids"]
            self.assertEqual(len(set(ids)), len(ids))
        stopped = self.generate(*options, "--temperature", "0", "--stop", "dog", "--stop", " girl")
        self.assertEqual(stopped["text"], ", there was a little")
        schema = json.dumps({"enum": ["north", "south"]})
        for given in (schema, f"@{self.write('schema.json', schema)}"):
            self.assertIn(json.loads(self.generate(*options, "--json-schema", given)["text"]), ["north", "south"])

    def test_a_prompt_that_is_not_utf8_becomes_byte_tokens(self):
        got = self.generate(self.data("stories260K-F32.gguf"), "--prompt", b"a\xff", "--max-tokens", "2")
        self.assertEqual(got["prompt_ids"][-1], 3 + 0xFF)

    def test_outgrowing_the_context_is_an_error(self):
        model = self.data("stories260K-F32.gguf")
        self.assertIn("context holds 128", self.refusal("generate", model, "--prompt", "a " * 200))
        options = ["--prompt", "Once upon a time", "--temperature", "0"]
        result = self.lanewise("generate", model, *options, "--max-tokens", "500", status=1)
        self.assertIn("context of 128 tokens is full", result.stderr)
        self.assertEqual(result.stdout, self.lanewise("generate", model, *options).stdout)

    def test_bad_models_are_refused_with_the_file_and_the_cause(self):
        whole = self.data("stories260K-Q8_0.gguf").read_bytes()
        architecture = b"general.architecture" + struct.pack("<IQ", 8, 5)
        cases = {
            "cut.gguf": (whole[: len(whole) // 2], "truncated|cut short"),
            "absurd.gguf": (whole[:8] + struct.pack("<Q", 1 << 60) + whole[16:], str(1 << 60)),
            "unknown.gguf": (whole.replace(architecture + b"llama", architecture + b"mamba"), "mamba"),
            "empty.gguf": (b"", "empty"),
        }
        for name, (contents, cause) in cases.items():
            with self.subTest(name=name):
                (self.folder / name).write_bytes(contents)
                message = self.refusal("generate", name)
                self.assertIn(name, message)
                self.assertRegex(message.replace(name, ""), cause)

    def test_bad_options_are_refused(self):
        model = self.data("stories260K.bin")
        self.assertIn("--temperature", self.refusal("generate", model, "--temperature", "-1", status=2))
        self.assertIn("--temperature", self.refusal("generate", model, "--temperature", "1e99"))
        foreign = ["--tokenizer", self.data("tokenizer.bin"), "--prompt", "extraordinary"]
        self.assertIn("tokenizer", self.refusal("generate", model, *foreign))


class Bench(CommandTest):
    def test_the_peer_runs_on_the_same_file_and_work(self):
        model = self.shared_files("data/llm/stories260K-Q8_0.gguf")[0]
        report = json.dumps({"avg_ts": 1000, "stddev_ts": 2.5, "backends": "CPU", "build_commit": "abc"})
        peer = self.write("llama-bench", f"#!/bin/sh\nprintf '%s\\n' \"$@\" >arguments\necho '{report}'\n")
        peer.chmod(0o755)
        options = ["--device", "cpu", "--tokens", "9", "--depth", "3", "--repetitions", "2", "--llama-bench", peer]
        lines = dict(
            line.split(maxsplit=1) for line in self.lanewise("bench", "llm", model, *options).stdout.splitlines()
        )
        self.assertEqual(lines["llama.cpp"], "1000.0 ± 2.5 tokens/s (CPU, commit abc)")
        self.assertAlmostEqual(float(lines["ratio"]), float(lines["lanewise"].split()[0]) / 1000, delta=0.006)
        words = (self.folder / "arguments").read_text().splitlines()
        flags = dict(zip(words[::2], words[1::2], strict=True))
        self.assertEqual([flags[name] for name in ("-m", "-n", "-d", "-r")], [str(model), "9", "3", "2"])

    def test_an_unknown_shape_lists_the_known_ones(self):
        self.assertIn("tinyllama-q4_0", self.refusal("bench", "llm", "huge"))
