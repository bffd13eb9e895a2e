"""Several ranks, under Open MPI."""

import os
import signal
import time
from pathlib import Path

from harness import BUILD
from training import MNIST, MNIST_CNN, TrainingTest, weights_in


class Ranks(TrainingTest):
    def mpirun(self, ranks):
        program = os.environ.get("LANEWISE_MPIRUN")
        if not program:
            self.skipTest("there is no Open MPI; set LANEWISE_MPIRUN")
        return (program, "--allow-run-as-root", "--oversubscribe", "-n", str(ranks))

    def test_each_collective_gives_what_its_definition_says(self):
        for ranks in (2, 3):
            with self.subTest(ranks=ranks):
                self.execute(*self.mpirun(ranks), BUILD / "tests/dist_test", "--order", "decl")

    def test_two_and_four_ranks_give_one_ranks_weights(self):
        command = (
            MNIST_CNN,
            "--data",
            self.few_digits(),
            "--batch",
            "40",
            "--epochs",
            "1",
            "--rate",
            "1e-3",
            "--device",
            "cpu",
        )
        self.execute(*command, "--out", "1")
        alone = weights_in(self.folder / "1")
        for ranks in (2, 4):
            with self.subTest(ranks=ranks):
                output = self.execute(*self.mpirun(ranks), *command, "--out", str(ranks)).stdout
                self.assertEqual(output.count("accuracy"), 1)
                pairs = zip(alone, weights_in(self.folder / str(ranks)), strict=True)
                # A step moves a weight by about the rate.
                self.assertLess(max(abs(one - several) for one, several in pairs), 1e-5)

    def test_gradients_are_exchanged_in_buckets(self):
        self.execute(*self.mpirun(3), BUILD / "tests/nn_test", "[ranks]", LANEWISE_DEVICE="cpu")

    def test_two_ranks_match_pytorch_with_clipping(self):
        self.reference("ten-steps", BUILD / "tests/ten_steps", "--", *self.mpirun(2), LANEWISE_DEVICE="cpu")

    def test_a_rank_that_dies_or_fails_ends_the_job(self):
        command = (MNIST, "--data", self.few_digits(), "--epochs", "10000", "--device", "cpu", "--checkpoint")
        with self.start(*self.mpirun(2), *command, "run") as job:
            self.addCleanup(job.kill)
            while job.poll() is None and not (self.folder / "run").exists():
                time.sleep(0.01)
            ranks = [
                pid
                for task in Path(f"/proc/{job.pid}/task").iterdir()
                for pid in (task / "children").read_text().split()
            ]
            self.assertEqual(len(ranks), 2)
            os.kill(int(ranks[1]), signal.SIGKILL)
            self.assertIn("signal 9", job.communicate(timeout=120)[1])
            self.assertNotEqual(job.returncode, 0)
        self.assertIn("absent/run", self.execute(*self.mpirun(2), *command, "absent/run", status=1).stderr)

    def test_a_missing_library_or_an_uneven_batch_is_named(self):
        command = (*self.mpirun(3), MNIST, "--data", self.few_digits(), "--device", "cpu")
        self.assertIn("multiple of the 3 ranks", self.execute(*command, status=1).stderr)
        self.assertIn("install Open MPI", self.execute(*command, status=1, LANEWISE_MPI_LIBRARY="absent.so").stderr)
