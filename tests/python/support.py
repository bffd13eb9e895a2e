"""The tests import the package as the wheel lays it out."""

import os
import unittest
from pathlib import Path

import numpy as np

import lanewise as lw

ROOT = Path(__file__).resolve().parents[2]
SHARED = (ROOT / os.environ.get("LANEWISE_SHARED", "../shared")).resolve()
DEVICES = [lw.Device(name) for name in (os.environ.get("LANEWISE_DEVICE", "").split() or lw.devices())]
needs_cuda = unittest.skipUnless(any(device.kind == "cuda" for device in DEVICES), "there is no CUDA device")


def on_each_device(test):
    def run(self):
        for device in DEVICES:
            with self.subTest(device=device.name), device:
                test(self, device)

    return run


class Test(unittest.TestCase):
    def setUp(self):
        self.random = np.random.default_rng(1)

    def normal(self, *shape):
        return self.random.normal(size=shape).astype(np.float32)

    def close(self, got, want, tolerance=1e-5):
        self.assertEqual(got.shape, np.shape(want))
        np.testing.assert_allclose(np.asarray(got), want, rtol=tolerance, atol=tolerance)

    def same(self, got, want):
        np.testing.assert_array_equal(got.numpy(), want, strict=True)

    def shared(self, name):
        if not SHARED.is_dir():
            self.skipTest(f"no shared test material at {SHARED}; set LANEWISE_SHARED")
        return SHARED / "data" / name


def kernel(name):
    return lw.Kernel.from_file(Path(__file__).with_name("kernels.cc"), name)
