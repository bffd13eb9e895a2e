import numpy as np
import torch
from torch.nn import functional

import lanewise as lw
from support import Test, on_each_device


class AlgorithmsTest(Test):
    @on_each_device
    def test_folds_match_numpy(self, device):
        floats = self.normal(4, 5, 6)
        wide = [floats.astype(np.float64)] * (device.kind != "webgpu")
        for values in (floats, (floats * 9).astype(np.int8), floats > 0, *wide):
            for axis in (None, 0, -1, (0, 2)):
                for name in ("sum", "min", "max", "mean"):
                    self.close(
                        getattr(lw, name)(values, axis, keepdims=True), getattr(np, name)(values, axis, keepdims=True)
                    )
            for axis in (None, 1):
                self.same(lw.argmax(values, axis), np.argmax(values, axis))
                self.same(lw.argmin(values, axis), np.argmin(values, axis))
            self.close(lw.prod(values, 1), np.prod(values, 1))
            self.close(lw.cumsum(values), np.cumsum(values), 1e-4)
        self.close(lw.segment_sum([1, 2, 3, 4], [0, 1, 1, 4]), [1, 0, 9])
        self.close(lw.sum(lw.ones((3, 0)), 1), [0, 0, 0])
        self.assertEqual(lw.argmax([1, np.nan, 3]).item(), 1)

    @on_each_device
    def test_sorts_and_picks_match_numpy(self, _device):
        for dtype in ("float32", "int16", "int64"):
            values = self.random.integers(-50, 50, 3000).astype(dtype)
            self.same(lw.sort(values, descending=True), np.sort(values)[::-1])
            self.same(lw.argsort(values), np.argsort(values, stable=True))
            self.same(lw.unique(values), np.unique(values))
            self.same(lw.take(values, [[0, -1], [7, 7]]), values[[[0, -1], [7, 7]]])
            self.same(lw.compress(values > 3, values), values[values > 3])
        self.same(lw.histogram(values, 10, (-50.5, 49.5)), np.histogram(values, 10, (-50.5, 49.5))[0])
        with self.assertRaises(lw.KernelFaultError):
            lw.take(values, [3000]).numpy()

    @on_each_device
    def test_products_match_numpy(self, device):
        shapes = [
            ((5, 7), (7, 3)),
            ((7,), (7,)),
            ((2, 5, 7), (7,)),
            ((7,), (2, 7, 3)),
            ((2, 1, 5, 7), (3, 7, 4)),
            ((5, 0), (0, 3)),
        ]
        for left, right in shapes:
            a, b = self.normal(*left), self.normal(*right)
            self.close(lw.asarray(a) @ b, a @ b)
            if device.kind != "webgpu":
                self.close(lw.matmul(a.astype(float), b), a.astype(float) @ b, 1e-12)
        a = self.normal(40, 40)
        x = lw.asarray(a)
        self.close(x.T @ x[::-1, ::2], a.T @ a[::-1, ::2], 1e-4)
        self.close(x[:1].broadcast_to((3, 40)) @ x.broadcast_to((2, 40, 40)), np.tile(a[:1] @ a, (2, 3, 1)), 1e-4)
        self.close(x.astype(lw.float16) @ x.astype(lw.float16), a @ a, 2e-2)
        small = (a * 20).astype(np.int8)
        self.same(lw.matmul(small, small), small.astype(np.int32) @ small)
        sparse = a * (a > 1)
        rows = (np.cumsum([0, *(sparse != 0).sum(1)]), sparse.nonzero()[1], sparse[sparse != 0])
        self.close(lw.sparse_matmul(*rows, a), sparse @ a, 1e-4)
        self.close(lw.sparse_matmul(*rows, a[0]), sparse @ a[0], 1e-4)

    @on_each_device
    def test_transforms_match_numpy(self, _device):
        x = self.normal(3, 6, 15)
        self.close(lw.fft.fft(x, norm="ortho"), np.fft.fft(x, norm="ortho"), 1e-3)
        self.close(lw.fft.ifft(x + 1j, dimensions=2), np.fft.ifft2(x + 1j), 1e-3)
        self.close(lw.fft.rfft(x), np.fft.rfft(x), 1e-3)
        self.close(lw.fft.irfft(np.fft.rfft2(x), 15, dimensions=2), x, 1e-3)

    @on_each_device
    def test_network_blocks_match_pytorch(self, _device):
        x, filters, row = (torch.tensor(self.normal(*shape)) for shape in ((2, 6, 7, 8), (8, 3, 3, 8), (8,)))
        images = x.permute(0, 3, 1, 2)
        for got, want in (
            (lw.softmax(x), x.softmax(-1)),
            (lw.log_softmax(x), x.log_softmax(-1)),
            (lw.layer_norm(x, row, row), functional.layer_norm(x, (8,), row, row)),
            (lw.rms_norm(x), functional.rms_norm(x, (8,), eps=1e-5)),
            (lw.attention(x, x, x, is_causal=True), functional.scaled_dot_product_attention(x, x, x, is_causal=True)),
            (
                lw.convolve(x, filters, row, 2, (1, 0)),
                functional.conv2d(images, filters.permute(0, 3, 1, 2), row, 2, (1, 0)).permute(0, 2, 3, 1),
            ),
            (lw.max_pool(x), functional.max_pool2d(images, 2).permute(0, 2, 3, 1)),
            (lw.average_pool(x, 3, 1), functional.avg_pool2d(images, 3, 1).permute(0, 2, 3, 1)),
        ):
            self.close(got, want.numpy(), 1e-4)

    @on_each_device
    def test_a_seed_gives_the_same_numbers_everywhere(self, _device):
        self.same(lw.Generator(5).uniform(99), lw.Generator(5).uniform(99, device="cpu").numpy())
        normals = lw.Generator(5).normal(20_000, 3, 2).numpy()
        self.close(np.array([normals.mean(), normals.std()]), [3, 2], 0.02)
        self.assertEqual(lw.unique(lw.Generator().integers(500, -1, 3)).tolist(), [-1, 0, 1, 2])

    def test_misuse_raises(self):
        with lw.Device("cpu"):
            x = lw.ones((2, 3))
            for error, action in (
                (lw.ShapeError, lambda: x @ x),
                (lw.DTypeError, lambda: x.astype(int) @ x.T.astype(int)),
                (lw.DeviceError, lambda: x @ x.T.to("check")),
                (lw.ShapeError, lambda: x.sum(2)),
                (lw.ShapeError, lambda: x.sum((0, 0))),
                (lw.ShapeError, lambda: x[:0].max(0)),
                (lw.ShapeError, lambda: lw.sort(x)),
                (lw.DTypeError, lambda: lw.softmax(x.astype(int))),
                (lw.ShapeError, lambda: lw.attention(x, x, x)),
                (lw.InvalidArgumentError, lambda: lw.layer_norm(x, lw.ones(2))),
                (lw.ShapeError, lambda: lw.fft.fft(x[:, :0])),
                (lw.KernelFaultError, lambda: lw.sparse_matmul([0, 1], [2**32], [1], x).numpy()),
            ):
                with self.subTest(line=action.__code__.co_firstlineno), self.assertRaises(error):
                    action()
