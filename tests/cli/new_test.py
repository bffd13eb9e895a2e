import json
import shutil

from harness import BUILD, LANEWISE, CommandTest


class New(CommandTest):
    def test_the_printed_commands_run_the_kernel_and_clangd_reads_the_project(self):
        # CMake keeps the name "test" only in projects that have tests.
        (self.folder / "it's here").mkdir()
        commands = self.lanewise("new", "it's here/test/").stdout
        self.assertRegex(self.execute("sh", "-ec", commands).stdout, r"\n11 22 33 44 on \S+\n$")

        clangd = BUILD / "lib/lanewise/tools/bin/clangd"
        log = self.execute(clangd, "--check=it's here/test/main.cpp", "--tweaks=").stderr
        self.assertIn("Compile command from CDB", log)
        self.assertIn("All checks completed, 0 errors", log)

    def test_nothing_that_exists_is_replaced(self):
        kept = self.write("full/main.cpp", "mine")
        self.write("file", "mine")
        (self.folder / "empty").mkdir()
        (self.folder / "link").symlink_to("nowhere")
        before = sorted(self.folder.rglob("*"))
        for name in ("full", "file", "empty", "link"):
            with self.subTest(name=name):
                self.assertIn(f"{name}: it already exists", self.refusal("new", name))
        self.assertEqual((sorted(self.folder.rglob("*")), kept.read_text()), (before, "mine"))

    def test_odd_names_are_refused(self):
        names = ["", ".", "..", "/", "a b", "a;b", "a)", "${HOME}", "$(true)", 'a"', "a\nb", "é", "a.b", "a/-b"]
        for name in [*names, "a" * 65, "all", "install", "Makefile"]:
            with self.subTest(name=name):
                self.assertIn("cannot name a project", self.refusal("new", name))
        self.assertIn("absent", self.refusal("new", "absent/a"))
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_an_odd_installation_path_stays_text(self):
        prefix = self.folder / 'a"${b}) #'
        (prefix / "lib").mkdir(parents=True)
        for name in ("include", "lib/lanewise"):
            (prefix / name).symlink_to(BUILD / name)
        self.write(prefix / "bin/lanewise-cc", "")
        self.execute(shutil.copy(LANEWISE, prefix / "bin"), "new", "a")

        (preset,) = json.loads((self.folder / "a/CMakeUserPresets.json").read_text())["configurePresets"]
        folder = preset["cacheVariables"]["lanewise_DIR"]
        self.assertEqual(folder, f"{prefix}/lib/cmake/lanewise".replace("$", "${dollar}"))
        rules = (self.folder / "a/CMakeLists.txt").read_text().splitlines()
        (line,) = (line for line in rules if line.startswith("find_package"))
        self.write("echo.cmake", line.replace("find_package(lanewise REQUIRED PATHS ", "message("))
        self.assertEqual(self.execute(BUILD / "lib/lanewise/tools/bin/cmake", "-P", "echo.cmake").stderr, f"{prefix}\n")
