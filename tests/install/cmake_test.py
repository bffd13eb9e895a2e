import shutil

from harness import BUILD, ROOT
from installation import TOOLS, InstallationTest


class FindPackage(InstallationTest):
    def test_gcc_and_make_build_kernels_in_libraries_and_follow_headers(self):
        if shutil.which("make", path=self.environment["PATH"]) is None:
            self.skipTest("the system has no make")
        self.execute(*self.consumer_configuration("-G", "Unix Makefiles", f"-DCMAKE_PREFIX_PATH={BUILD}"))
        self.check_consumer(self.execute)
        # The tools' other libraries must not take the place of the system's.
        self.assertNotIn(f"=> {TOOLS}", self.execute("ldd", "out/consumer").stdout)
        self.check_consumer_draws(self.execute)

    def test_gcc_reads_every_public_header(self):
        headers = [file for file in sorted((ROOT / "include").rglob("*.hpp")) if "detail" not in file.parts]
        self.write("all.cpp", "".join(f'#include "{header}"\n' for header in headers))
        flags = ["-std=c++23", "-fsyntax-only", "-Wall", "-Wextra", "-Werror", "-idirafter", TOOLS / "include"]
        self.execute(self.system_gcc(), *flags, "-I", ROOT / "include", "all.cpp")

    def test_an_unknown_component_is_named(self):
        rules = "cmake_minimum_required(VERSION 3.25)\nproject(a CXX)\nfind_package(lanewise REQUIRED teapot)\n"
        self.write("CMakeLists.txt", rules)
        flags = [f"-DCMAKE_CXX_COMPILER={self.system_gcc()}", f"-DCMAKE_PREFIX_PATH={BUILD}"]
        flags += ["-G", "Ninja", f"-DCMAKE_MAKE_PROGRAM={TOOLS}/bin/ninja"]
        message = self.execute(self.oldest_cmake(), "-B", "out", *flags, status=1).stderr
        self.assertIn("no library 'teapot'. It has: core, ", " ".join(message.split()))


class Subproject(InstallationTest):
    def test_missing_tools_are_named_with_the_way_to_get_them(self):
        rules = f'cmake_minimum_required(VERSION 3.25)\nproject(a NONE)\nadd_subdirectory("{ROOT}" lanewise)\n'
        self.write("CMakeLists.txt", rules)
        flags = ["-G", "Ninja", f"-DCMAKE_MAKE_PROGRAM={TOOLS}/bin/ninja"]
        message = self.execute(self.oldest_cmake(), "-B", "out", *flags, status=1).stderr
        self.assertIn("LLVM (lib/cmake/llvm/LLVMConfig.cmake)", message)
        self.assertIn(f'"{ROOT}/dev" tools', message)
