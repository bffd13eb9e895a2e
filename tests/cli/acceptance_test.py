import re

from harness import BUILD, CommandTest
from ptx_images import images_in, ptxas_complaint


def marked_lines(source):
    return [number for number, line in enumerate(source.read_text().splitlines(), 1) if line.endswith("// here")]


class Acceptance(CommandTest):
    def test_runs_print_ok_on_every_device_and_their_ptx_assembles(self):
        sources = self.shared_files("acceptance/runs/*.cpp")
        for source in sources:
            for device in {*self.devices(), "check"}:
                with self.subTest(source=source.name, device=device):
                    self.assertEqual(self.lanewise("run", source, LANEWISE_DEVICE=device).stdout, "ok\n")
        for source in sources:
            with self.subTest(source=source.name):
                (program,) = self.cache.glob(f"{source.stem}-*")
                images = images_in(program)
                self.assertTrue(images)
                self.assertEqual(list(filter(None, map(ptxas_complaint, images))), [])

    def test_refused_programs_are_refused_at_the_marked_line(self):
        for source in self.shared_files("acceptance/refused/*.cpp"):
            with self.subTest(source=source.name):
                (marked,) = marked_lines(source)
                message = self.refusal("run", source)
                self.assertRegex(message, rf"{source.name}:{marked}:\d+: error: \S")
                self.assertIn("does not compile", message)

    def test_faulty_programs_compile_and_fail_on_check_at_each_marked_line(self):
        for source in self.shared_files("acceptance/faults/*.cpp"):
            with self.subTest(source=source.name):
                self.lanewise("build", source, "-o", "faulty")
                message = self.execute("./faulty", status=1, LANEWISE_DEVICE="check").stderr
                named = {int(number) for number in re.findall(rf"{source.name}:(\d+):\d+: ", message)}
                self.assertEqual(named, set(marked_lines(source)), message)


class Examples(CommandTest):
    def test_examples_print_their_results_on_every_device(self):
        results = {
            "vector_add": "[1 2 3 4] + [10 20 30 40] = [11 22 33 44]",
            "group_sum": f"1 + 2 + ... + 90000 = {sum(range(90_001))}",
        }
        for name, result in results.items():
            for device in self.devices():
                with self.subTest(example=name, device=device):
                    output = self.execute(BUILD / "examples" / name, LANEWISE_DEVICE=device).stdout
                    self.assertEqual(output, f"{result} on {device}\n")
