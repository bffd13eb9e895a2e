"""What the tests of the training examples share."""

import array
import gzip
import json
import os
import struct

from harness import BUILD, ROOT, CommandTest

MNIST = BUILD / "examples/mnist"
MNIST_CNN = BUILD / "examples/mnist_cnn"


def weights_in(file):
    contents = file.read_bytes()
    (size,) = struct.unpack_from("<Q", contents)
    assert json.loads(contents[8 : 8 + size])
    return array.array("f", contents[8 + size :])


class TrainingTest(CommandTest):
    def mnist_folder(self):
        return self.shared_files("data/mnist/train-images*")[0].parent

    def few_digits(self, count=400):
        """A folder of plain files, whose two sets are the first digits of the test set."""
        folder = self.folder / "few digits"
        folder.mkdir()
        for kind, header, size in (("images-idx3", 16, 784), ("labels-idx1", 8, 1)):
            whole = gzip.decompress((self.mnist_folder() / f"t10k-{kind}-ubyte.gz").read_bytes())
            for name in ("train", "t10k"):
                part = whole[:4] + struct.pack(">I", count) + whole[8 : header + count * size]
                (folder / f"{name}-{kind}-ubyte").write_bytes(part)
        return folder

    def reference(self, *arguments, **variables):
        python = os.environ.get("LANEWISE_ORACLE_PYTHON")
        if not python:
            self.skipTest("there is no PyTorch to compare with; set LANEWISE_ORACLE_PYTHON")
        return self.execute(python, ROOT / "tests/nn/reference.py", *arguments, **variables).stdout
