import os
import struct
import tempfile
from pathlib import Path
from unittest import mock

import numpy as np

import lanewise as lw
from support import Test, kernel, needs_cuda, on_each_device

LINE = struct.pack("fi", 2, -1)
ADD = """.version 7.0
.target sm_75
.address_size 64
.visible .entry add(.param .u64 values, .param .f32 term) {
    .reg .b64 place, index; .reg .b32 thread; .reg .f32 value, own;
    ld.param.u64 place, [values]; ld.param.f32 own, [term];
    mov.u32 thread, %tid.x; mad.wide.u32 place, thread, 4, place;
    ld.f32 value, [place]; add.f32 value, value, own; st.f32 [place], value;
}"""


class KernelsTest(Test):
    @on_each_device
    def test_points_views_and_structs(self, _device):
        values = self.normal(6, 9)
        out = lw.zeros((5, 8))
        kernel("shapes::transpose")((4, 3), LINE, 200, lw.asarray(values)[::2, 1:5], out[1:, 2:5])
        want = np.zeros((5, 8))
        want[1:, 2:5] = 2 * values[::2, 1:5].T + 199
        self.close(out, want)

    @on_each_device
    def test_a_template_takes_the_types_of_its_arrays(self, _device):
        convert = kernel("convert")
        for source, target in (("float32", "float32"), ("int16", "float32")):
            out = lw.empty(5, target)
            convert(5, lw.arange(5, dtype=source), out)
            self.same(out, np.arange(1, 6, dtype=target))

    @on_each_device
    def test_groups_with_shared_memory(self, _device):
        pairs = lw.arange(128.0)
        kernel("reverse")[32](2, pairs, shared_bytes=256)
        self.close(pairs, np.arange(128).reshape(2, 32, 2)[:, ::-1].ravel())

    @on_each_device
    def test_a_bad_index_names_its_line(self, device):
        kernel("add_slowly")(9, 0, lw.zeros(8))
        with self.assertRaises(lw.KernelFaultError) as caught:
            device.wait()
        lines = Path(caught.exception.file).read_text().splitlines()
        self.assertIn("values[i] +=", lines[caught.exception.line - 1])

    def test_check_finds_a_race(self):
        racy = lw.Kernel("void racy(lanewise::Index, lanewise::Slice<float> sum) { sum[0] += 1; }", "racy")
        with lw.Device("check") as device, self.assertRaisesRegex(lw.KernelFaultError, "race"):
            racy(4, np.zeros(1, np.float32))
            device.wait()

    def test_wrong_arguments_raise(self):
        transpose, add = kernel("shapes::transpose"), kernel("add_slowly")
        with lw.Device("cpu"):
            x, y = lw.ones((3, 3)), lw.ones((3, 3))
            frozen = np.ones(3, np.float32)
            frozen.flags.writeable = False
            for error, action in (
                (lw.DTypeError, lambda: add(9, 0, x.astype(int))),
                (lw.DTypeError, lambda: add(9, 0.5, x)),
                (lw.DTypeError, lambda: add(9, -1, x)),
                (lw.DTypeError, lambda: add(9, "1", x)),
                (lw.DTypeError, lambda: add(9, x, x)),
                (lw.DTypeError, lambda: add(9, 0, None)),
                (lw.DTypeError, lambda: add(9, 0, [1.0])),
                (TypeError, lambda: add(9, x)),
                (TypeError, lambda: add(None, 0, x)),
                (lw.ShapeError, lambda: add(-1, 0, x)),
                (lw.ShapeError, lambda: add((3, 3), 0, x)),
                (lw.InvalidArgumentError, lambda: add(2**32, 0, x)),
                (lw.StrideError, lambda: add(9, 0, x.T)),
                (lw.StrideError, lambda: add(2, 0, np.zeros(9, np.uint8)[1:].view(np.float32))),
                (lw.InvalidArgumentError, lambda: add(3, 0, frozen)),
                (lw.DeviceError, lambda: add(9, 0, x, stream=lw.Stream(lw.Device("check")))),
                (lw.DTypeError, lambda: transpose((3, 3), b"short", 0, x, y)),
                (lw.DTypeError, lambda: transpose((3, 3), LINE, 256, x, y)),
                (lw.ShapeError, lambda: transpose((3, 4), LINE, 0, x, y)),
                (lw.ShapeError, lambda: transpose((3, 3), LINE, 0, x[0], y)),
                (lw.StrideError, lambda: transpose((3, 3), LINE, 0, x.T, y)),
                (lw.StrideError, lambda: transpose((3, 3), LINE, 0, x[::-1], y)),
                (lw.StrideError, lambda: transpose((3, 3), LINE, 0, x, y[0].broadcast_to((3, 3)))),
                (lw.InvalidArgumentError, lambda: transpose((3, 3), LINE, 0, x, x)),
                (lw.DeviceError, lambda: transpose((3, 3), LINE, 0, x, y.to("check"))),
                (lw.InvalidArgumentError, lambda: lw.Kernel("", "f(); int g")),
                (lw.NotFoundError, lambda: lw.Kernel.from_file("absent.cpp", "f")),
            ):
                with self.subTest(line=action.__code__.co_firstlineno), self.assertRaises(error):
                    action()

    def test_a_compile_error_has_the_line_of_the_source(self):
        for body, words in (("y[i] = absent;", "absent"), ("y[i] = total;", "total")):
            with self.assertRaisesRegex(lw.CompileError, words) as caught:
                lw.Kernel(
                    f"float total;\nvoid f(lanewise::Index i, lanewise::Disjoint<float> y) {{\n{body}\n}}",
                    "f",
                    file='a "b".cpp',
                )
            self.assertEqual((caught.exception.file, caught.exception.line), ('a "b".cpp', 3))

    def test_the_cache_follows_headers_and_needs_no_compiler(self):
        folder = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="kernel test ")))
        source = (
            '#include "value.hpp"\r\nvoid f(lanewise::Index i, lanewise::Disjoint<float> y) { y[i] = value * GAIN; }'
        )
        (folder / "f.cpp").write_text("\ufeff" + source)

        def result():
            y = np.zeros(1, np.float32)
            lw.Kernel.from_file(folder / "f.cpp", "f", definitions={"GAIN": 10})(1, y)
            return y[0]

        (folder / "value.hpp").write_text("constexpr float value = 1;")
        self.assertEqual(result(), 10)
        with mock.patch.dict(os.environ, LANEWISE_TOOLS=str(folder)):
            self.assertEqual(result(), 10)
            (folder / "value.hpp").write_text("constexpr float value = 2;")
            with self.assertRaisesRegex(lw.CompilerMissingError, "micromamba create"):
                result()
        self.assertEqual(result(), 20)

    def test_definitions_are_spelt_as_in_cpp_and_leave_our_headers_alone(self):
        source = "void f(lanewise::Index i, lanewise::Disjoint<T> y) { y[i] = IS_ON ? GAIN * COUNT + MORE : 0; }"
        definitions = {"T": np.int16, "IS_ON": True, "GAIN": 2.5, "COUNT": np.int64(4), "MORE": "sizeof(\nT)"}
        y = np.zeros(1, np.int16)
        lw.Kernel(source, "f", definitions=definitions)(1, y)
        self.assertEqual(y[0], 12)
        with self.assertRaisesRegex(lw.InvalidArgumentError, "'A B' is not a macro's name"):
            lw.Kernel(source, "f", definitions={"A B": 1})

    def test_an_error_in_wgsl_has_its_line(self):
        with self.assertRaises(lw.Error) as caught:
            lw.WgslKernel("@compute @workgroup_size(1)\nfn main() { absent(); }")
        self.assertEqual(caught.exception.line, 2)

    @needs_cuda
    def test_ptx_runs_and_checks_its_arguments(self):
        add, values = lw.PtxKernel(ADD, "add"), lw.arange(4.0, device="cuda")
        add(1, 4, values, np.float32(0.5))
        self.assertEqual(values.tolist(), [0.5, 1.5, 2.5, 3.5])
        for arguments in ((values, 0.5), (values, np.float64(1)), (values,), (values.to("cpu"), np.float32(1))):
            with self.assertRaises(lw.Error):
                add(1, 4, *arguments)
