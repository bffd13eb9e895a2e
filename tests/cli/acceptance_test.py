from harness import BUILD, CommandTest
from ptx_images import images_in, ptxas_complaint


class Acceptance(CommandTest):
    def test_runs_print_ok_on_every_device_and_their_ptx_assembles(self):
        sources = self.shared_files("acceptance/runs/*.cpp")
        for source in sources:
            for device in self.devices():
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
                lines = enumerate(source.read_text().splitlines(), 1)
                (marked,) = (number for number, line in lines if line.endswith("// here"))
                message = self.refusal("run", source)
                self.assertRegex(message, rf"{source.name}:{marked}:\d+: error: \S")
                self.assertIn("does not compile", message)

    def test_faulty_programs_compile_and_say_that_there_is_no_check_device(self):
        for source in self.shared_files("acceptance/faults/*.cpp"):
            with self.subTest(source=source.name):
                self.lanewise("build", source, "-o", "faulty")
                self.assertIn("check", self.execute("./faulty", status=1, LANEWISE_DEVICE="check").stderr)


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
