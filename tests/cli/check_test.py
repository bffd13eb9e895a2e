"""The kernels of the examples and of the benchmarks are clean under `check`. Each program checks its own results."""

from harness import BUILD, CommandTest


class ShippedKernels(CommandTest):
    def test_the_examples_are_clean(self):
        for name in ("group_sum", "matrix_product", "two_layer", "vector_add"):
            with self.subTest(example=name):
                self.assertIn("on check", self.execute(BUILD / "examples" / name, LANEWISE_DEVICE="check").stdout)

    def test_the_benchmarks_are_clean(self):
        for arguments in (["launch"], ["vecadd", "--elements", "1001"], ["views", "--small"]):
            with self.subTest(benchmark=arguments[0]):
                self.assertIn("check (", self.lanewise("bench", *arguments, "--device", "check").stdout)
