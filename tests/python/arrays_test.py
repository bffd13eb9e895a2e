import gc
import operator

import numpy as np

import lanewise as lw
from support import Test, on_each_device

INTEGERS = [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]
ARITHMETIC = ["add", "sub", "mul", "floordiv", "mod", "lt", "le", "gt", "ge", "eq", "ne"]


def types_of(device):
    return ["bool", *INTEGERS, "float16", "float32", "complex64"] + ["float64"] * (device.kind != "webgpu")


class ArraysTest(Test):
    @on_each_device
    def test_each_type_converts_to_each_other_as_in_numpy(self, device):
        for source in types_of(device):
            values = np.array([0, 1, 2.75, 100, 127]).astype(source)
            array = lw.asarray(values)
            self.same(array, values)
            for target in types_of(device):
                self.same(array.astype(target), (values if target == "complex64" else values.real).astype(target))
        self.same(lw.asarray([1.00390625, 3], lw.bfloat16), np.float32([1, 3]))

    @on_each_device
    def test_integer_operators_wrap_and_broadcast_as_in_numpy(self, _device):
        for dtype in INTEGERS:
            limits = np.iinfo(dtype)
            a = self.random.integers(limits.min, limits.max, (7, 1), dtype, endpoint=True)
            a[:2, 0] = limits.min, limits.max
            b = np.array([0, 1, 3, 70, -1, -5]).astype(dtype)
            for name in [*ARITHMETIC, "and_", "or_", "xor", "lshift", "rshift"]:
                with self.subTest(dtype=dtype, name=name), np.errstate(all="ignore"):
                    self.same(getattr(operator, name)(lw.asarray(a), lw.asarray(b)), getattr(operator, name)(a, b))
            self.same(lw.asarray(a) ** 3, a**3)
            self.same(abs(-~lw.asarray(a)), abs(-~a))

    @on_each_device
    def test_float_operators_and_functions_match_numpy(self, _device):
        a, b = self.normal(3, 1, 5), self.normal(4, 5)
        x, y = lw.asarray(a), lw.asarray(b)
        for name in [*ARITHMETIC, "truediv"]:
            function = getattr(operator, name)
            for left, right, want in (
                (x, y, (a, b)),
                (y, y, (b, b)),
                (x, 0.3, (a, 0.3)),
                (2, y, (2, b)),
                (a, y, (a, b)),
            ):
                self.close(function(left, right), function(*want), 1e-4)
        for name in ("sqrt", "exp", "log", "sin", "cos", "tanh", "floor"):
            self.close(getattr(lw, name)(abs(x) + 0.5), getattr(np, name)(abs(a) + 0.5), 1e-3)
        self.close(lw.where(x > y, lw.maximum(x, 0) ** 1.5, -1), np.where(a > b, np.maximum(a, 0) ** 1.5, -1), 1e-4)
        z = a + 1j * b
        self.close(abs(lw.asarray(z) * (2 - 1j) / z[0]), abs(z * (2 - 1j) / z[0]), 1e-4)
        self.same(lw.asarray(z).imag, z.imag)

    def test_mixed_types_promote(self):
        def of(a, b):
            return (lw.ones(1, a, "cpu") + (lw.ones(1, b, "cpu") if isinstance(b, str) else b)).dtype.name

        for a in INTEGERS[:-1]:
            for b in INTEGERS[:-1]:
                self.assertEqual(of(a, b), np.promote_types(a, b).name)
        mixed = [of("int64", "float16"), of("float16", "bfloat16"), of("int8", 1), of("int8", 0.5), of("bool", 1)]
        self.assertEqual(mixed, ["float16", "float32", "int8", "float32", "int64"])

    @on_each_device
    def test_random_views_read_and_write_as_in_numpy(self, _device):
        def part(size):
            ends = [self.random.choice([None, *range(-size - 1, size + 2)]) for _ in range(2)]
            step = self.random.choice([None, 1, 2, -1, -3])
            return int(self.random.integers(-size, size)) if self.random.random() < 0.2 else slice(*ends, step)

        want = np.arange(120, dtype=np.int16).reshape(4, 5, 6)
        array = lw.asarray(want)
        for trial in range(60):
            key = [(part(4), None, part(5), part(6)), (..., part(6)), part(4)][trial % 3]
            self.same(array[key].T, want[key].T)
            self.same(array[key].reshape(-1), want[key].reshape(-1))
            array[key] += trial
            want[key] += trial
        array[1:] = array[:-1, ::-1]
        want[1:] = want[:-1, ::-1]
        self.same(array, want)

    @on_each_device
    def test_makers_match_numpy(self, _device):
        for bounds in ((5,), (2, 11, 3), (4, -3, -2), (3, 1), (0.5, 2, 0.25)):
            self.close(lw.arange(*bounds), np.arange(*bounds))
        self.same(lw.full((2, 0), 7), np.full((2, 0), 7))
        self.same(lw.full((), 2**64 - 1, lw.uint64), np.uint64(2**64 - 1))
        self.assertEqual(repr(lw.zeros(2, int)), f"Array([0, 0], dtype=int64, device={lw.current_device().name})")

    @on_each_device
    def test_an_array_outlives_its_device_and_stream_and_moves_between_streams(self, device):
        with lw.Stream(lw.Device(device.name)):
            array = lw.ones(1 << 20)
        for _ in range(10):
            with lw.Stream():
                array += 1
            gc.collect()
        self.assertEqual(array.min().item(), 11)
        self.assertEqual(array.to("cpu").max().item(), 11)

    def test_misuse_raises(self):
        x = lw.ones((2, 3), device="cpu")
        for error, action in (
            (lw.ShapeError, lambda: x + x.T),
            (lw.ShapeError, lambda: x.reshape(4, -1)),
            (lw.ShapeError, lambda: x.__iadd__(lw.ones((4, 2, 3), device="cpu"))),
            (lw.ShapeError, lambda: lw.empty((-1,))),
            (lw.ShapeError, lambda: lw.empty((1 << 40, 1 << 40))),
            (lw.ShapeError, lambda: lw.empty([1] * 9)),
            (lw.ShapeError, lambda: lw.asarray([[1], [2, 3]])),
            (lw.ShapeError, lambda: lw.Array(x, lw.float32, (7,), (1,), 0)),
            (lw.ShapeError, lambda: bool(x)),
            (lw.DTypeError, lambda: x & 1),
            (lw.DTypeError, lambda: lw.asarray(["a"])),
            (lw.DTypeError, lambda: x.astype(int).__itruediv__(2)),
            (lw.InvalidArgumentError, lambda: x.astype("uint8") + 256),
            (lw.StrideError, lambda: x.broadcast_to((2, 2, 3)).__iadd__(1)),
            (lw.DeviceError, lambda: x + lw.ones(3, device="check")),
            (lw.NotFoundError, lambda: lw.Device("cuda:99")),
            (IndexError, lambda: x[2]),
            (IndexError, lambda: x[0, 0, 0]),
        ):
            with self.subTest(line=action.__code__.co_firstlineno), self.assertRaises(error):
                action()
