import json
import re
import shutil
import struct

from harness import CommandTest

STORY = ("--prompt", "Once upon a time", "--max-tokens", "12", "--temperature", "0")


class Quantize(CommandTest):
    def data(self, name):
        return self.shared_files(f"data/llm/{name}")[0]

    def test_each_source_gives_a_file_that_tells_the_story(self):
        cases = {"stories260K-F32.gguf": "Q4_K_M", "stories260K.bin": "q8_0", "split/*.gguf": "F16"}
        for source, kind in cases.items():
            with self.subTest(source=source):
                self.assertIn(
                    "bits each", self.lanewise("quantize", self.data(source), "out.gguf", "--type", kind).stdout
                )
                self.assertIn("a little girl named Lily", self.lanewise("generate", "out.gguf", *STORY).stdout)

    def test_rows_that_fill_no_block_get_a_finer_type(self):
        result = self.lanewise("quantize", self.data("stories260K-Q8_0.gguf"), "out.gguf", "--type", "Q4_K_M")
        self.assertIn("quantised already", result.stderr)
        self.assertEqual(
            set(json.loads(self.lanewise("info", "out.gguf", "--json").stdout)["types"]), {"F32", "F16", "Q8_0", "Q5_0"}
        )

    def test_a_failure_loses_nothing(self):
        model = shutil.copyfile(self.data("stories260K-F32.gguf"), self.folder / "model.gguf")
        whole = model.read_bytes()
        self.assertIn("being read", self.refusal("quantize", model, "./model.gguf", "--type", "F16"))
        self.assertIn("Q4_K_M", self.refusal("quantize", model, "out.gguf", "--type", "Q1", status=2))
        self.assertEqual(model.read_bytes(), whole)

        earlier = self.write("out.gguf", "earlier")
        model.write_bytes(whole[:-1000] + struct.pack("<f", float("nan")) + whole[-996:])
        self.assertRegex(
            self.refusal("quantize", model, earlier, "--type", "Q8_0"), "tensor '.+' has a value that is not finite"
        )
        self.assertEqual(earlier.read_text(), "earlier")
        self.assertEqual({path.name for path in self.folder.iterdir()}, {"model.gguf", "out.gguf"})

    def test_perplexity_shows_what_a_type_costs(self):
        models = [self.data(f"stories260K-{kind}.gguf") for kind in ("F32", "Q8_0", "Q4_0")]
        stories = [
            self.lanewise("generate", models[0], "--seed", str(seed), "--device", "cpu").stdout for seed in range(8)
        ]
        file = self.write("stories.txt", "".join(stories))
        report = self.lanewise(
            "bench",
            "perplexity",
            models[0],
            "--file",
            file,
            "--against",
            models[1],
            "--against",
            models[2],
            "--device",
            "cpu",
        )
        exact, fine, coarse = map(float, re.findall(r"perplexity (\S+)", report.stdout))
        self.assertLess(abs(fine - exact), coarse - exact)
        self.assertIn(
            "longer text", self.refusal("bench", "perplexity", models[0], "--file", self.write("short.txt", "a"))
        )
