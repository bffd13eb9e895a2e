import gc
import importlib.util
import runpy
import unittest
import weakref

import numpy as np
import torch

import lanewise as lw
from support import ROOT, Test, kernel, needs_cuda

PLACES = ["cpu"] + ["cuda"] * torch.cuda.is_available()
# Enough rounds that on a GPU the host is far ahead when the kernel ends.
SLOW = 3_000_000


def needs(library):
    return unittest.skipUnless(importlib.util.find_spec(library), f"{library} is not installed")


class InterchangeTest(Test):
    def test_memory_is_shared_both_ways_for_each_type(self):
        for place in PLACES:
            for dtype in lw.DType:
                tensor = (torch.arange(12, device=place).reshape(3, 4) % 2).to(getattr(torch, dtype.name))[1:, ::3].T
                array = lw.from_dlpack(tensor)
                self.assertEqual(
                    (array.dtype, array.strides, array.tolist()), (dtype, tensor.stride(), tensor.tolist())
                )
                array[...] = 1
                back = torch.from_dlpack(array)
                self.assertEqual((back.data_ptr(), back.tolist()), (tensor.data_ptr(), [[1, 1], [1, 1]]))

    def test_our_memory_outlives_its_array(self):
        for place in PLACES:
            tensors = [torch.from_dlpack(make(1000, device=place)) for make in (lw.ones, lw.zeros, lw.ones, lw.zeros)]
            gc.collect()
            lw.full(1000, 5.0, device=place).numpy()
            self.assertEqual([tensor.sum().item() for tensor in tensors], [1000, 0, 1000, 0])
            self.assertEqual(torch.from_dlpack(lw.arange(3, device=place)[::-1]).tolist(), [2, 1, 0])

    def test_numpy_is_borrowed_as_it_is_and_given_back(self):
        values = np.arange(6, dtype=np.float32)
        array, alive = lw.from_dlpack(values[::-2]), weakref.ref(values)
        array *= 2
        self.assertEqual(values.tolist(), [0, 2, 2, 6, 4, 10])
        del values
        self.assertEqual(array.tolist(), [10, 6, 2])
        del array
        self.assertIsNone(alive())

    def test_asarray_copies_from_the_host(self):
        for values in (np.ones(3), torch.ones(3, requires_grad=True) * 1):
            lw.asarray(values, device="cpu")[...] = 0
            self.assertEqual(values.sum(), 3)

    def test_what_cannot_be_shared_is_refused(self):
        with self.assertRaises(lw.DTypeError):
            lw.from_dlpack(np.ones(2, np.complex128))
        with self.assertRaises(BufferError):
            lw.ones(2, device="webgpu").__dlpack__()
        with self.assertRaises(lw.DeviceError):
            kernel("convert")(2, lw.ones(2, device="webgpu"), torch.ones(2))

    def test_the_example_operator_has_the_right_values_and_gradient(self):
        snake = runpy.run_path(ROOT / "examples/python/torch_operator.py")["snake"]
        for place in PLACES:
            x = torch.randn(7, 5, dtype=torch.float64, device=place).T.requires_grad_()
            torch.testing.assert_close(snake(x, 0.7), x + (0.7 * x).sin() ** 2 / 0.7)
            self.assertTrue(torch.autograd.gradcheck(snake, (x, 0.7)))

    @needs_cuda
    def test_a_kernel_changes_a_tensor_in_place_on_the_current_stream(self):
        add = kernel("add_slowly")
        add(1, 0, torch.zeros(1, device="cuda"))
        for stream in (torch.cuda.default_stream(), torch.cuda.Stream()):
            with torch.cuda.stream(stream):
                tensor = torch.zeros(64, device="cuda") * 3
                # The first launch on a stream goes by `__dlpack__`, and later ones by the table of functions.
                add(64, SLOW, tensor)
                torch.cuda._sleep(20_000_000)
                tensor += 2
                add(64, SLOW, tensor)
                self.assertFalse(stream.query())
                self.assertEqual((tensor * 3).tolist(), [12] * 64)
        for error, wrong in (
            (lw.DTypeError, tensor.double()),
            (lw.StrideError, tensor[::2]),
            (lw.InvalidArgumentError, tensor._neg_view()),
            (BufferError, tensor.to_sparse()),
        ):
            with self.assertRaises(error):
                add(4, 0, wrong)

    @needs_cuda
    def test_a_borrowed_tensor_lives_until_its_kernel_ends(self):
        add = kernel("add_slowly")
        for stream in (lw.Stream(lw.Device("cuda")), lw.as_stream(torch.cuda.current_stream())):
            tensor = torch.zeros(1 << 12, device="cuda")
            add(1, 0, tensor, stream=stream)
            stream.wait()
            held = torch.cuda.memory_allocated()
            add(64, 10 * SLOW, tensor, stream=stream)
            del tensor
            self.assertEqual(torch.cuda.memory_allocated(), held)
            stream.wait()
            self.assertEqual(torch.cuda.memory_allocated(), held - (1 << 14))

    @needs_cuda
    def test_tensors_go_back_with_no_wait_of_ours(self):
        add = kernel("add_slowly")
        before = torch.cuda.memory_allocated()
        for _ in range(300):
            add(64, 0, torch.zeros(1 << 20, device="cuda"))
            torch.cuda.synchronize()
        self.assertLessEqual(torch.cuda.memory_allocated() - before, 2 * 64 << 20)

    @needs_cuda
    def test_overlapping_tensors_are_refused_and_neighbours_are_not(self):
        convert, tensor = kernel("convert"), torch.arange(8.0, device="cuda")
        for _ in range(2):
            convert(4, tensor[:4], tensor[4:])
            self.assertEqual(tensor.tolist(), [0, 1, 2, 3, 1, 2, 3, 4])
            with self.assertRaisesRegex(lw.InvalidArgumentError, "overlap"):
                convert(4, tensor[:4], tensor[3:7])

    @needs_cuda
    def test_each_side_waits_for_the_other(self):
        add = kernel("add_slowly")
        for _ in range(2):
            with torch.cuda.stream(torch.cuda.Stream()), lw.Stream(lw.Device("cuda")):
                tensor = torch.zeros(64, device="cuda")
                torch.cuda._sleep(20_000_000)
                array = lw.from_dlpack(tensor.add_(2)) * 2
                add(64, SLOW, array)
                self.assertEqual(torch.from_dlpack(array).tolist(), [5] * 64)

    @needs_cuda
    @needs("cupy")
    def test_cupy(self):
        import cupy

        with cupy.cuda.Stream(non_blocking=True):
            values = cupy.ones(64, "float32")
            kernel("add_slowly")(64, SLOW, values)
            self.assertEqual((values * 2).tolist(), [4] * 64)
            self.assertEqual(cupy.from_dlpack(lw.from_dlpack(values)).data.ptr, values.data.ptr)

    @needs("jax")
    def test_jax(self):
        import jax

        values = jax.numpy.arange(64.0)
        array = lw.from_dlpack(values) + 1
        kernel("add_slowly")(64, SLOW // 10, array)
        self.assertEqual(jax.numpy.from_dlpack(array).tolist(), list(range(2, 66)))
        with self.assertRaisesRegex(lw.InvalidArgumentError, "read-only"):
            kernel("add_slowly")(64, 0, values)
