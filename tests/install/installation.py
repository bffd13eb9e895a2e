"""What every way of getting Lanewise must give."""

import json
import os
import re
import shutil
from pathlib import Path

from harness import BUILD, ROOT, CommandTest

TOOLS = (BUILD / "lib/lanewise/tools").resolve()
TRIANGLE = ROOT / "examples/triangle.cpp"


class InstallationTest(CommandTest):
    def as_developer(self, *command, **variables):
        """Runs with the caller's own environment, which leads to the shared caches."""
        own = {name: value for name, value in os.environ.items() if name != "LANEWISE_BUILD"}
        return self.execute(*command, **(own | variables))

    def commit_working_tree(self):
        """Commits the working tree, as it stands, to a repository of its own, and gives its URL."""
        repository = self.folder / "lanewise.git"
        self.execute("git", "init", "--quiet", "--bare", "--initial-branch=main", repository)
        if BUILD.is_relative_to(ROOT):
            self.write(repository / "info/exclude", f"/{BUILD.relative_to(ROOT)}/\n")
        git = ["git", "-C", ROOT, f"--git-dir={repository}", "--work-tree=.", "-c", "user.name=-", "-c", "user.email=-"]
        self.execute(*git, "add", "--all")
        self.execute(*git, "commit", "--quiet", "--message=The working tree")
        return f"file://{repository}"

    def check_generates(self, prefix):
        expected = self.shared_files("data/llm/expected/llamacpp-greedy.jsonl")[0]
        case = next(case for case in map(json.loads, expected.read_text().splitlines()) if "F32" in case["model"])
        options = ["--prompt", case["prompt"], "--max-tokens", str(case["new_tokens"]), "--temperature", "0", "--json"]
        model = self.shared_files(f"data/llm/{case['model']}")[0]
        result = self.execute(prefix / "bin/lanewise", "generate", model, *options)
        self.assertEqual(json.loads(result.stdout)["ids"], case["ids"])

    def check_runs_kernels(self, prefix):
        commands = self.execute(prefix / "bin/lanewise", "new", "starter").stdout
        self.assertRegex(self.execute("sh", "-ec", commands).stdout, r"\n11 22 33 44 on \S+\n$")
        for device in ("webgpu", "check"):
            self.assertIn(f"44 on {device}", self.execute("starter/build/starter", LANEWISE_DEVICE=device).stdout)
        one_file = self.execute(prefix / "bin/lanewise", "run", "starter/main.cpp", "--device", "webgpu")
        self.assertRegex(one_file.stdout, "^11 22 33 44 on webgpu")

    def check_links_what_is_included(self, prefix):
        self.execute(prefix / "bin/lanewise", "run", TRIANGLE)
        source = ROOT / "tests/install/consumer/image_size.cpp"
        self.assertEqual(self.execute(prefix / "bin/lanewise", "run", source, "--", "triangle.png").stdout, "512x512")

    def check_mentions_no(self, prefix, files, *paths):
        for file in files:
            contents = (prefix / file).read_bytes()
            self.assertEqual([path for path in paths if bytes(path) in contents], [], file)

    def system_gcc(self):
        gcc = shutil.which("g++", path=self.environment["PATH"])
        if gcc is None or int(self.execute(gcc, "-dumpversion").stdout.split(".")[0]) < 12:
            self.skipTest("the system has no GCC 12 or later")
        return gcc

    def oldest_cmake(self):
        """The system's, if Lanewise supports it."""
        cmake = shutil.which("cmake", path=self.environment["PATH"])
        version = re.findall(r"\d+", self.execute(cmake, "--version").stdout)[:2] if cmake else []
        return Path(cmake) if list(map(int, version)) >= [3, 25] else TOOLS / "bin/cmake"

    def consumer_configuration(self, *flags):
        """Copies consumer/, and returns the command that configures it for GCC."""
        shutil.copytree(ROOT / "tests/install/consumer", self.folder / "consumer", dirs_exist_ok=True)
        return [self.oldest_cmake(), "-S", "consumer", "-B", "out", f"-DCMAKE_CXX_COMPILER={self.system_gcc()}", *flags]

    def check_consumer(self, run):
        def build():
            log = run(self.oldest_cmake(), "--build", "out").stdout
            return sorted(re.findall(r"Building CXX object CMakeFiles/\S+/(\w+)\.cpp\.o", log))

        self.assertEqual(build(), ["in_program", "in_shared", "in_static", "main"])
        for device in ("cpu", "webgpu"):
            self.assertEqual(self.execute("out/consumer", LANEWISE_DEVICE=device).stdout, "GCC: -30 -59 -88")
        self.assertIn("absent", self.execute("out/consumer", LANEWISE_DEVICE="absent", status=1).stderr)

        self.write("consumer/factor.hpp", "inline constexpr int factor = 5;\n")
        self.assertEqual(build(), ["in_static"])
        self.assertEqual(self.execute("out/consumer").stdout, "GCC: -50 -99 -148")
        self.assertEqual(build(), [])

    def check_consumer_draws(self, run, *flags):
        run(self.oldest_cmake(), f"-DTRIANGLE={TRIANGLE}", *flags, "out")
        run(self.oldest_cmake(), "--build", "out", "--target", "triangle", "image_size")
        self.execute("out/triangle")
        self.assertEqual(self.execute("out/image_size", "triangle.png").stdout, "512x512")
