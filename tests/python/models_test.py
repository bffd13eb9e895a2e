"""Language models, training and rendering."""

import json
import os
import signal
import struct
import subprocess
import sys
import tempfile
import threading
import zlib
from pathlib import Path

import numpy as np
import torch
from torch.nn import functional

import lanewise as lw
from lanewise import nn
from support import Test, kernel, on_each_device


class LanguageTest(Test):
    @on_each_device
    def test_greedy_text_is_that_of_llama2_c(self, _device):
        case = json.loads(self.shared("llm/expected/llama2c-greedy.json").read_text())[1]
        want = self.shared(f"llm/expected/{case['stdout']}").read_text()
        pieces = list(
            lw.llm.Model(self.shared("llm/stories260K-F32.gguf")).generate(case["prompt"], temperature=0, max_tokens=24)
        )
        got = case["prompt"] + "".join(pieces)
        self.assertGreater(len(pieces), 20)
        self.assertEqual(got, want[: len(got)])

    def test_options_and_chat(self):
        with tempfile.NamedTemporaryFile("w") as template:
            template.write("{% for m in messages %}{{ m.content }} {% endfor %}")
            template.flush()
            model = lw.llm.Model(self.shared("llm/stories260K-F32.gguf"), "cpu", chat_template=template.name)
        plain = model.generate("Tom ", max_tokens=9, seed=4).text()
        self.assertEqual(model.chat("Tom", max_tokens=9, seed=4).text(), plain)
        answer = model.generate("Tom", json_schema={"enum": ["yes", "no"]})
        self.assertIn(json.loads(answer.text()), ("yes", "no"))
        piece = next(model.generate("Once upon a", temperature=0, log_probabilities=2).pieces())
        self.assertEqual((piece.text, piece.likeliest[0]), (" time", (piece.token, piece.log_probability)))
        stopped = model.generate("Once upon a", temperature=0, stop=",")
        self.assertEqual((stopped.text(), stopped.ending), (" time", "stop_string"))
        for error, action in (
            (TypeError, lambda: model.generate("a", temprature=1)),
            (lw.InvalidArgumentError, lambda: model.generate("a", top_k=-1)),
            (lw.InvalidArgumentError, lambda: model.generate([10**6])),
            (lw.InvalidArgumentError, lambda: model.chat([{"role": "user"}])),
            (lw.NotFoundError, lambda: lw.llm.Model("/absent/model.gguf", "cpu")),
            (lw.Error, lambda: lw.llm.Model(__file__, "cpu")),
        ):
            with self.subTest(line=action.__code__.co_firstlineno), self.assertRaises(error):
                action()


class TrainingTest(Test):
    @on_each_device
    def test_steps_match_pytorch_and_survive_a_checkpoint(self, _device):
        images, labels = self.normal(8, 6, 6, 2), self.random.integers(0, 3, 8)

        def build():
            graph = nn.Graph(seed=3)
            features = nn.max_pool(nn.gelu(nn.layer.convolution("c", graph.constant(images), 4, 3))).reshape(8, -1)
            loss = nn.cross_entropy(2 - nn.layer.linear("l", features, 3), graph.constant(labels))
            return graph, nn.Trainer(loss, nn.AdamW(0.01))

        graph, trainer = build()
        own = {name: torch.tensor(each.numpy(), requires_grad=True) for name, each in graph.parameters().items()}
        optimiser, want = torch.optim.AdamW(own.values(), 0.01), []
        for _ in range(6):
            x = functional.conv2d(torch.tensor(images).permute(0, 3, 1, 2), own["c.weight"], own["c.bias"])
            x = functional.max_pool2d(functional.gelu(x), 2).permute(0, 2, 3, 1).flatten(1)
            loss = functional.cross_entropy(
                2 - functional.linear(x, own["l.weight"], own["l.bias"]), torch.tensor(labels)
            )
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            want.append(loss.item())
        with tempfile.TemporaryDirectory() as folder:
            trainer.run(4)
            trainer.save(Path(folder, "state"))
            _, resumed = build()
            resumed.load(Path(folder, "state"))
        resumed.run(2)
        self.close(np.array(resumed.losses), want, 1e-3)

    @on_each_device
    def test_a_program_reads_its_input_afresh(self, _device):
        x = nn.Graph().input((2, 3))
        program = nn.Program(*nn.gradients((nn.tanh(x) @ x.transpose()).sum(), [x]))
        results = []
        for values in (self.normal(2, 3), self.normal(2, 3)):
            with lw.Stream():
                x.write(lw.asarray(values))
                results.append(
                    (program.run()[0], torch.func.grad(lambda t: (t.tanh() @ t.T).sum())(torch.tensor(values)))
                )
        for got, want in results:
            self.close(got, want.numpy(), 1e-4)

    def test_misuse_raises(self):
        graph = nn.Graph("cpu")
        x = graph.input((2, 3))
        for error, action in (
            (lw.InvalidArgumentError, lambda: x @ x),
            (lw.InvalidArgumentError, lambda: x + nn.Graph("cpu").input((2, 3))),
            (lw.InvalidArgumentError, lambda: nn.linear(x, None)),
            (lw.InvalidArgumentError, lambda: graph.constant([-1])),
            (lw.InvalidArgumentError, lambda: nn.Trainer(x, nn.Sgd())),
            (lw.ShapeError, lambda: x.write([1.0])),
            (lw.DTypeError, lambda: graph.input(1, lw.float64)),
            (TypeError, lambda: x + "a"),
        ):
            with self.subTest(line=action.__code__.co_firstlineno), self.assertRaises(error):
                action()


def read_png(file):
    """Of 8 bits a channel."""
    data, start, packed = file.read_bytes(), 8, b""
    width, height = struct.unpack_from(">II", data, 16)
    while start < len(data):
        size, kind = struct.unpack_from(">I4s", data, start)
        packed += data[start + 8 : start + 8 + size] * (kind == b"IDAT")
        start += 12 + size
    rows = np.frombuffer(zlib.decompress(packed), np.uint8).reshape(height, -1)
    deltas = rows[:, 1:].reshape(height, width, -1)
    pixels = np.zeros((height + 1, width + 1, deltas.shape[2]), int)
    for y, x in np.ndindex(height, width):
        left, above, corner = near = np.array([pixels[y + 1, x], pixels[y, x + 1], pixels[y, x]])
        paeth = np.choose(abs(left + above - corner - near).argmin(0), near)
        pixels[y + 1, x + 1] = (deltas[y, x] + (0, left, above, (left + above) // 2, paeth)[rows[y, 0]]) % 256
    return pixels[1:, 1:]


class SceneTest(Test):
    def test_a_picture_is_the_one_that_the_command_writes(self):
        file = self.shared("gltf/Fox/glTF-Binary/Fox.glb")
        scene = lw.Scene(file)
        picture = scene.render(96, 64, time=0.5, clip=1, orbit=(60, 10))
        with tempfile.TemporaryDirectory() as folder:
            flags = ["--size=96x64", "--time=0.5", "--clip=1", "--orbit=60,10", "-o", f"{folder}/a.png"]
            subprocess.run([sys.executable, "-m", "lanewise", "render", file, *flags], check=True)
            np.testing.assert_array_equal(picture[..., :3], read_png(Path(folder, "a.png")))
        self.assertEqual([name for name, _ in scene.clips], ["Survey", "Walk", "Run"])
        for size in ((0, 1), (-1, 1), (10**6, 10**6)):
            with self.assertRaises(lw.Error):
                scene.render(*size)
        with self.assertRaises(lw.NotFoundError):
            lw.Scene("absent.glb")


class InterruptTest(Test):
    def interrupt(self, action):
        """The signal comes from another thread, which only runs if the call has released the GIL."""
        self.addCleanup(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, signal.default_int_handler))
        threading.Timer(0.05, os.kill, (os.getpid(), signal.SIGINT)).start()
        with self.assertRaises(KeyboardInterrupt):
            action()

    def test_a_wait(self):
        values = lw.zeros(1, device="cpu")
        kernel("add_slowly")(1, 1_000_000_000, values)
        ended = values.device.stream.mark()
        self.interrupt(values.numpy)
        self.assertFalse(ended.done())
        self.assertEqual(values.item(), 1)

    def test_training(self):
        weight = nn.Graph("cpu").parameter("weight", 4)
        trainer = nn.Trainer((weight * weight).sum(), nn.Sgd())
        self.interrupt(lambda: trainer.run(4_000_000_000))
        trainer.run()

    def test_generation(self):
        model = lw.llm.Model(self.shared("llm/stories260K-F32.gguf"), "cpu", parallel=1)
        queue = [model.generate("Once", ignores_end_token=True) for _ in range(60)]
        self.interrupt(queue[-1].text)
        self.assertEqual((queue[-1].text(), queue[-1].ending), ("", "cancelled"))
