"""The training examples and benchmarks, in one process."""

import functools
import http.server
import random
import re
import shutil
import threading
import time

from harness import BUILD, ROOT
from training import MNIST, MNIST_CNN, TrainingTest


class Training(TrainingTest):
    def test_ten_steps_match_pytorch(self):
        for device in self.devices():
            with self.subTest(device=device):
                self.reference("ten-steps", BUILD / "tests/ten_steps", LANEWISE_DEVICE=device)
        self.reference("ten-steps", BUILD / "tests/ten_steps", "bf16", LANEWISE_DEVICE="cpu")

    def test_mnist_reaches_97_percent_and_pytorch_agrees(self):
        arguments = ("--data", self.mnist_folder(), "--epochs", "3", "--out", "my weights", "--curve", "loss.svg")
        result = self.execute(MNIST, *arguments, "--device", "cpu")
        accuracy = re.fullmatch(r"test accuracy: ([\d.]+)% on cpu\n", result.stdout)[1]
        self.assertGreaterEqual(float(accuracy), 97)
        self.assertIn("step 1800/1800", result.stderr)
        self.assertIn("<polyline", (self.folder / "loss.svg").read_text())
        self.assertEqual(self.reference("accuracy", "my weights", self.mnist_folder()).strip(), accuracy)

    def test_the_convolutional_network_learns(self):
        arguments = ("--data", self.few_digits(), "--batch", "20", "--epochs", "2", "--device", "cpu")
        self.assertGreater(float(re.search(r"([\d.]+)%", self.execute(MNIST_CNN, *arguments).stdout)[1]), 75)

    def test_a_run_killed_at_any_moment_ends_with_the_same_weights(self):
        command = (MNIST_CNN, "--data", self.few_digits(), "--batch", "4", "--epochs", "1", "--device", "cpu")
        self.execute(*command, "--out", "whole")
        command += ("--out", "resumed", "--checkpoint", "run", "--checkpoint-every", "1")
        checkpoint, moments, resumptions = self.folder / "run", random.Random(1), set()
        for _ in range(8):
            saved = checkpoint.stat().st_mtime_ns if checkpoint.exists() else None
            with self.start(*command) as process:
                while (
                    process.poll() is None and (checkpoint.stat().st_mtime_ns if checkpoint.exists() else None) == saved
                ):
                    time.sleep(0.001)
                time.sleep(moments.random() * 0.02)
                process.kill()
                resumptions |= set(re.findall(r"resuming after step \d+", process.communicate()[1]))
        self.assertGreater(len(resumptions), 1)
        self.execute(*command)
        self.assertEqual((self.folder / "resumed").read_bytes(), (self.folder / "whole").read_bytes())

    def test_bad_data_and_a_loss_that_turns_nan_are_reported(self):
        data = self.few_digits()

        def refusal(*arguments):
            return self.execute(MNIST, "--data", data, "--device", "cpu", "--out", "out", *arguments, status=1).stderr

        self.assertRegex(refusal("--rate", "1e30"), r"at step \d+ the loss is (nan|inf)")
        self.assertIn("at most the 400 examples", refusal("--batch", "401"))
        self.assertEqual(refusal("--curve", "absent/curve"), "absent/curve: cannot write in absent\n")
        labels = data / "train-labels-idx1-ubyte"
        labels.write_bytes(labels.read_bytes()[:-1] + b"\x0a")
        self.assertIn(f"{labels}: label 399 is 10", refusal())
        labels.unlink()
        self.assertIn(f"{labels}.gz", refusal())
        zipped = (self.mnist_folder() / "t10k-labels-idx1-ubyte.gz").read_bytes()
        for damaged in (zipped[:-3], zipped[:2000], zipped[:-6] + b"!" + zipped[-5:]):
            labels.with_suffix(".gz").write_bytes(damaged)
            self.assertRegex(refusal(), rf"{re.escape(str(labels))}\.gz: .*damaged")
        self.assertFalse((self.folder / "out").exists())
        self.execute(MNIST, "--epochs", "0", status=2)

    def test_the_data_is_downloaded_once_and_verified(self):
        served = shutil.copytree(self.mnist_folder(), self.folder / "served", copy_function=shutil.copyfile)
        handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=served)
        server = self.enterContext(http.server.HTTPServer(("127.0.0.1", 0), handler))
        threading.Thread(target=server.serve_forever, daemon=True).start()
        self.addCleanup(server.shutdown)
        command = (MNIST, "--mirror", f"http://127.0.0.1:{server.server_port}", "--epochs", "1", "--device", "cpu")
        self.assertEqual(self.execute(*command).stderr.count("downloading"), 4)

        name = "t10k-labels-idx1-ubyte.gz"
        for folder in (served, self.folder / ".cache/lanewise/mnist"):
            (folder / name).write_bytes(b"changed")
        refusal = self.execute(*command, status=1).stderr
        self.assertEqual(refusal.count("downloading"), 1)
        self.assertIn(f"{name}: its SHA-256", refusal)

    def test_generate_runs_the_llama_that_was_trained(self):
        line = "Grüße aus dem kleinen Modell!\n"
        self.write("a text", line * 20)
        arguments = ("--text", "a text", "--steps", "60", "--batch", "2", "--out", "my model", "--device", "cpu")
        self.execute(BUILD / "examples/train_llama", *arguments)
        prompt = ("--prompt", line + "Grüße", "--temperature", "0", "--max-tokens", "25", "--device", "cpu")
        self.assertIn(line * 2, self.lanewise("generate", "my model", *prompt).stdout)

    def test_an_operation_of_ones_own_is_trained_through(self):
        for device in self.devices():
            with self.subTest(device=device):
                output = self.execute(BUILD / "examples/custom_operation", LANEWISE_DEVICE=device).stdout
                self.assertEqual(output, "softplus(1.8546) = 2\n")

    def test_a_users_program_is_linked_to_the_trainer(self):
        self.assertEqual(self.lanewise("run", ROOT / "examples/custom_operation.cpp").stdout, "softplus(1.8546) = 2\n")

    def test_the_benchmarks_run_beside_a_peer(self):
        self.write("peer.py", "print('eager 2'); print('eager-bytes 3e9')")
        for model in ("mnist", "llama"):
            output = self.lanewise("bench", "train", model, "--small", "--device", "cpu", "--peer", "peer.py").stdout
            self.assertRegex(output, rf"{model} on cpu .* ms .*\nPyTorch, eager: 2000.00 ms, ratio .*\n.* 3.00 GB\n")
