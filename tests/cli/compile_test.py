import os
import re
import signal

from harness import BUILD, LANEWISE, ROOT, CommandTest

PRINTS_WORD = '#include <stdio.h>\n#include "word #1$.hpp"\nint main() { puts(WORD); }\n'
TWO_KERNELS = """#include <lanewise/lanewise.hpp>
void twice(lanewise::Index i, lanewise::Disjoint<float> x) { x[i] *= 2; }
void count(lanewise::Index, lanewise::Slice<int> total) { lanewise::atomic_add(total[0], 1); }
int main() {
    const auto device = lanewise::Device::open().value();
    return !device.launch(4, lanewise::kernel<twice>, device.alloc<float>(4).value()) ||
           !device.launch(4, lanewise::kernel<count>, device.alloc<int>(1).value());
}
"""


class Run(CommandTest):
    def set_word(self, word, folder="."):
        """Keeps the file's size and time, so that only its contents tell the difference."""
        os.utime(self.write(f"{folder}/word #1$.hpp", f'#define WORD "{word}"\n'), (0, 0))

    def test_the_demos_command_runs_a_program(self):
        self.assertIn("on ", self.execute(BUILD / "bin/lanewise-demo", "run", ROOT / "examples/vector_add.cpp").stdout)

    def test_arguments_device_and_status_are_the_programs(self):
        self.write(
            "my program.cpp",
            """#include <stdio.h>
            #include <stdlib.h>
            int main(int count, char** words) {
                for (int i = 1; i < count; ++i) printf("<%s>", words[i]);
                printf(" %s %d", getenv("LANEWISE_DEVICE"), A + B);
                return 7;
            }""",
        )
        arguments = ["", "a b", "--help", "--device", "--", "[a,b]", "$(true)"]
        flags = ["-DA=40", "-D", "B=2", "--device", "cpu"]
        result = self.lanewise("run", "my program.cpp", *flags, "--", *arguments, status=7, LANEWISE_DEVICE="cuda")
        self.assertEqual(result.stdout, "".join(f"<{word}>" for word in arguments) + " cpu 42")

    def test_a_signal_that_ends_the_program_ends_the_command(self):
        self.write("@a.cpp", "#include <signal.h>\nint main() { raise(SIGTERM); }")
        self.lanewise("run", "@a.cpp", status=-signal.SIGTERM)

    def test_only_a_change_of_contents_or_flags_rebuilds(self):
        self.write("a.cpp", PRINTS_WORD)
        self.set_word("one")
        self.assertEqual(self.lanewise("run", "a.cpp").stdout, "one\n")
        (program,) = self.cache.iterdir()
        first_build = program.stat().st_ino

        self.set_word("two")
        self.assertEqual(self.lanewise("run", "a.cpp").stdout, "two\n")
        self.set_word("one")
        self.write("a.cpp", PRINTS_WORD)
        self.assertEqual(self.lanewise("run", "a.cpp").stdout, "one\n")
        self.assertEqual(program.stat().st_ino, first_build)
        self.assertEqual(len(list(self.cache.iterdir())), 2)

        self.lanewise("run", "a.cpp", "-DOTHER")
        self.assertEqual(len(list(self.cache.iterdir())), 3)

    def test_a_new_header_that_hides_an_old_one_rebuilds(self):
        self.write("a.cpp", PRINTS_WORD)
        self.set_word("far", "far away")
        command = ("run", "a.cpp", "-Inear", "-I", "far away")
        self.assertEqual(self.lanewise(*command).stdout, "far\n")
        self.set_word("near", "near")
        self.assertEqual(self.lanewise(*command).stdout, "near\n")

    def test_runs_that_overlap_share_one_program(self):
        self.write("a.cpp", PRINTS_WORD)
        self.set_word("one")
        for process in [self.start(LANEWISE, "run", "a.cpp") for _ in range(4)]:
            self.assertEqual((*process.communicate(), process.returncode), ("one\n", "", 0))
        self.assertEqual(len(list(self.cache.iterdir())), 1)

    def test_the_cache_drops_its_oldest_programs(self):
        for age in range(250):
            os.utime(self.write(self.cache / f"old-{age}", ""), (1000 - age, 1000 - age))
        self.write("a.cpp", "int main() {}")
        self.lanewise("run", "a.cpp")
        self.assertEqual({file.name for file in self.cache.glob("old-*")}, {f"old-{age}" for age in range(199)})

    def test_errors_keep_the_users_file_and_line_and_cache_nothing(self):
        cases = [
            ("int main() {\n    return nonsense;\n}", "my folder/a.cpp:2:12: error"),
            ('\n\n#include "absent.hpp"', "my folder/a.cpp:3:10: fatal error"),
            ("int absent();\nint main() { return absent(); }", "my folder/a.cpp: does not link"),
        ]
        for source, message in cases:
            with self.subTest(source=source):
                self.write("my folder/a.cpp", source)
                self.assertIn(message, self.refusal("run", "my folder/a.cpp"))
                self.assertEqual(list(self.cache.glob("*")), [])

    def test_a_cache_folder_that_cannot_be_made_is_named(self):
        blocker = self.write("a.cpp", "int main() {}")
        self.assertIn(f"{blocker}/lanewise/run", self.refusal("run", "a.cpp", XDG_CACHE_HOME=str(blocker)))


class Build(CommandTest):
    def test_the_program_needs_only_glibc(self):
        self.lanewise("build", ROOT / "examples/vector_add.cpp", "-o", "my program")
        self.assertIn("[11 22 33 44]", self.execute("./my program").stdout)
        dynamic = self.execute(os.environ.get("LANEWISE_READELF", "readelf"), "--dynamic", "my program").stdout
        self.assertNotRegex(dynamic, "RPATH|RUNPATH")
        needed = set(re.findall(r"Shared library: \[(.+?)\.so", dynamic))
        self.assertIn("libc", needed)
        self.assertLessEqual(needed, {"libc", "libm", "libmvec", "libdl", "libpthread", "librt", "ld-linux-x86-64"})

    def test_no_input_is_overwritten(self):
        source = self.write("a.cpp", '#include "a.hpp"\n')
        header = self.write("a.hpp", "int main() {}\n")
        (self.folder / "link").symlink_to(source)
        for command in (["build"], ["inspect", "--emit", "ir"]):
            for output in ("a.cpp", source, "link", "./a.hpp"):
                with self.subTest(command=command, output=output):
                    self.assertIn("would overwrite", self.refusal(*command, "a.cpp", "-o", output))
        self.assertEqual(source.read_text() + header.read_text(), '#include "a.hpp"\nint main() {}\n')

    def test_a_failure_leaves_the_old_output(self):
        self.write("a.cpp", "int absent();\nint main() { return absent(); }")
        old = self.write("a", "the last good build")
        self.refusal("build", "a.cpp", "-o", "a")
        self.assertEqual(old.read_text(), "the last good build")

    def test_an_output_that_cannot_be_written_is_named(self):
        self.write("a.cpp", "int main() {}")
        self.assertIn("absent/a", self.refusal("build", "a.cpp", "-o", "absent/a"))


class Inspect(CommandTest):
    def inspect(self, *arguments):
        self.write("two kernels.cpp", TWO_KERNELS)
        return self.lanewise("inspect", "two kernels.cpp", *arguments).stdout

    def test_ir_goes_to_the_named_file(self):
        self.assertEqual(self.inspect("--emit", "ir", "-o", "my.ll"), "")
        self.assertIn("atomicrmw add", (self.folder / "my.ll").read_text())

    def test_ptx_has_a_module_for_each_kernel(self):
        ptx = self.inspect("--emit", "ptx")
        self.assertEqual(len(re.findall(r"^// lanewise kernel: .*(twice|count)", ptx, re.MULTILINE)), 2)
        self.assertEqual(re.findall(r"^\.target (\w+)", ptx, re.MULTILINE), ["sm_75", "sm_75"])

    def test_wgsl_has_a_whole_module_for_each_kernel(self):
        modules = self.inspect("--emit", "wgsl").split("// lanewise kernel: ")[1:]
        self.assertEqual(len(modules), 2)
        for module in modules:
            self.assertIn("@group(0) @binding(0)", module)
            self.assertEqual(module.count("@compute"), 1)
            self.assertRegex(module, r"// two kernels\.cpp:[23]\n")

    def test_sass_is_for_the_named_architecture(self):
        sass = self.inspect("--emit", "sass", "--arch", "sm_90")
        self.assertEqual(len(re.findall(r"^// lanewise kernel: ", sass, re.MULTILINE)), 2)
        self.assertEqual(len(re.findall(r"\.target\s+sm_90", sass)), 2)
        self.assertRegex(sass, r"\bSTG\.")

    def test_what_cannot_be_shown_is_explained(self):
        self.write("a.cpp", "int main() {}")
        self.assertIn("no target with that stage", self.refusal("inspect", "a.cpp", "--emit", "wgsl", "--arch", "cpu"))
        self.assertIn("sm_1", self.refusal("inspect", "a.cpp", "--emit", "ptx", "--arch", "sm_1"))
        self.assertIn("launches no kernel", self.refusal("inspect", "a.cpp", "--emit", "sass", status=0))
