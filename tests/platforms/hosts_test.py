"""What Linux can check of building on other hosts, and of the presets."""

import json
import re
import shutil
import sys

from harness import BUILD, ROOT, CommandTest

TOOLS = (BUILD / "lib/lanewise/tools").resolve()
# All that `dev` may ask of macOS, which has no flock, nproc, realpath or sha256sum.
MACOS_PROGRAMS = "awk basename bash cat cut dirname find getconf grep mkdir perl rm shasum sleep touch"
# Stands in for `micromamba create --yes --quiet --prefix FOLDER --file FILE`, with tools that note their arguments.
FAKE_MANAGER = """#!/bin/sh
cat "$7" >>"$HOME/asked" && mkdir -p "$5/bin" && sleep 0.2
for name in cmake ctest ninja; do /bin/ln -s "$HOME/tool" "$5/bin/$name"; done
"""
FAKE_TOOL = '#!/bin/sh\necho "${0##*/} $*" >>"$HOME/calls"\n'
ECHO = f"""#!{sys.executable}
import json, os, sys
print(json.dumps([os.path.basename(sys.argv[0]), *sys.argv[1:], os.environ.get("LANEWISE_CLANG")]))
sys.exit("--fail" in sys.argv)
"""


def entries(text):
    return set(re.findall(r"^  - (\S+=\S+)", text, re.MULTILINE))


class Environment(CommandTest):
    def resolved(self, host):
        script = 'source "$0/scripts/environment.sh" && host=$1 && resolved_environment "$0/environment.yml"'
        return self.execute("bash", "-c", script, ROOT, host).stdout

    def test_conda_reads_the_file_as_it_stands_as_that_of_linux_64(self):
        self.assertEqual(entries((ROOT / "environment.yml").read_text()), entries(self.resolved("linux-64")))
        self.assertEqual((BUILD / "share/lanewise/environment.yml").read_text(), self.resolved("linux-64"))

    def test_each_host_gets_its_own_entries(self):
        for host, present, absent in (
            ("linux-aarch64", "sysroot_linux-aarch64", "linux-64|libcxx"),
            ("osx-arm64", "libcxx-devel", "linux|cuda|libstdcxx"),
            ("win-64", "cuda-nvvm-tools", "linux|libcxx|patchelf"),
        ):
            with self.subTest(host):
                names = {entry.split("=")[0] for entry in entries(self.resolved(host))}
                self.assertLessEqual({"clangxx", "wgpu-native", present}, names)
                self.assertNotRegex(" ".join(names), absent)


class DevOnMacos(CommandTest):
    def setUp(self):
        super().setUp()
        for name, text in (("bin/micromamba", FAKE_MANAGER), ("tool", FAKE_TOOL)):
            self.write(name, text).chmod(0o755)
        self.write("bin/uname", "#!/bin/sh\necho Darwin arm64\n").chmod(0o755)
        for name in MACOS_PROGRAMS.split():
            (self.folder / "bin" / name).symlink_to(shutil.which(name, path="/usr/bin:/bin"))
        self.environment |= {"PATH": str(self.folder / "bin"), "LANEWISE_BUILD": "new/out"}

    def test_runs_that_overlap_set_up_the_tools_of_macos_once(self):
        processes = [self.start(ROOT / "dev", "tools") for _ in range(3)]
        (folder,) = {process.communicate()[0] for process in processes}
        self.assertRegex(folder, r"/environments/tools-[0-9a-f]{12}\n")
        self.assertEqual((self.folder / "asked").read_text().count("libcxx-devel"), 1)

    def test_it_builds_and_tests_in_the_folder_that_is_named(self):
        out = self.folder / "new/out"
        self.write("new/out/CMakeCache.txt", "")
        self.execute(ROOT / "dev", "test", "-R", "vector")
        _, ninja, ctest = (self.folder / "calls").read_text().splitlines()
        self.assertRegex(ninja, rf"^ninja -C {out} -j \d+ portable_programs$")
        self.assertRegex(ctest, rf"^ctest --test-dir {out} --label-regex portable .* -R vector$")

    def test_a_task_of_linux_is_refused_before_anything_is_downloaded(self):
        self.assertIn("lint needs linux-64", self.execute(ROOT / "dev", "lint", status=1).stderr)
        self.assertFalse((self.folder / "asked").exists())


class RouterWithNoShell(CommandTest):
    def route(self, *words, status=0):
        launcher = self.write("launcher", ECHO)
        launcher.chmod(0o755)
        router = (TOOLS / "bin/cmake", "-P", ROOT / "cmake/hosts/route_kernels.cmake", "--", "/tools")
        return json.loads(self.execute(*router, "cc", "--flag", "1", launcher, "c++", *words, status=status).stdout)

    def test_only_a_kernel_file_changes_compiler_and_no_word_is_altered(self):
        words = ["-DA=[", '-DB="x;y ${z}"', "C:\\a b\\", "", "-P", "--version", "-E"]
        self.assertEqual(self.route(*words), ["launcher", "c++", *words, None])
        words.append("-DLANEWISE_KERNEL_FILE")
        self.assertEqual(self.route(*words), ["launcher", "cc", "--flag", *words, "/tools/bin/clang++"])
        self.route("--fail", status=1)


class Presets(CommandTest):
    def cmake(self, *arguments, **options):
        return self.execute(TOOLS / "bin/cmake", "-S", ROOT, *arguments, PATH=f"{TOOLS}/bin:/usr/bin:/bin", **options)

    def test_each_that_linux_is_offered_has_its_toolchain(self):
        names = re.findall(r'^  "(\S+)"', self.cmake("--list-presets").stdout, re.MULTILINE)
        self.assertEqual(names, ["linux", "linux-arm64", "windows-x86_64", "web", "android"])
        for name in [*names[1:], "ios", "ios-simulator"]:
            self.assertTrue((ROOT / f"cmake/cross/{name}.cmake").is_file(), name)

    def test_android_says_where_it_looks_for_the_ndk(self):
        result = self.cmake("--preset", "android", "-B", self.folder / "out", f"-DLANEWISE_TOOLS={TOOLS}", status=1)
        self.assertIn("Set ANDROID_NDK_HOME", result.stderr)
