import re
import textwrap

from harness import BUILD, ROOT, CommandTest


class Tutorial(CommandTest):
    def test_each_listing_is_part_of_an_example(self):
        examples = "".join(file.read_text() for file in (ROOT / "examples").glob("*.cpp"))
        listings = re.findall(r"```cpp\n(.*?)```", (ROOT / "docs/tutorial.md").read_text(), re.DOTALL)
        self.assertTrue(listings)
        for listing in listings:
            self.assertTrue(listing in examples or textwrap.indent(listing, "    ") in examples, listing)

    def test_both_products_match_the_host_on_every_device(self):
        for device in [*self.devices(), "check"]:
            with self.subTest(device=device):
                result = self.lanewise("run", ROOT / "examples/matrix_product.cpp", LANEWISE_DEVICE=device)
                self.assertEqual(result.stdout, f"both products match the host's on {device}\n")

    def test_check_finds_the_barrier_that_the_reader_deletes(self):
        lines = (ROOT / "examples/matrix_product.cpp").read_text().splitlines()
        (barrier,) = (number for number, line in enumerate(lines, 1) if "Everyone has finished" in line)
        lines[barrier - 1] = ""
        self.write("racy.cpp", "\n".join(lines))
        message = self.refusal("run", "racy.cpp", LANEWISE_DEVICE="check")
        self.assertIn(f"racy.cpp:{barrier - 1}:", message)
        self.assertRegex(message, rf"racy.cpp:({barrier - 4}|{barrier - 3}):")

    def test_the_benchmark_of_views_checks_and_times_both_products(self):
        for device in self.devices():
            output = self.execute(BUILD / "bin/lanewise", "bench", "views", "--small", "--device", device).stdout
            self.assertEqual(re.findall(r"^(\w+) product.* ratio \d", output, re.MULTILINE), ["simple", "tiled"])
