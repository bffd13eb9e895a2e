"""Compiles kernels under other platforms' ABIs, runs them here, and compares with what this platform computes."""

import re
from pathlib import Path

from builds import COMPILER, PROGRAMS, TOOLS, built_for, header_folders, link
from hosts import ANDROID_X86, HOSTS, MACOS, MSVC

from harness import BUILD, ROOT, CommandTest

RUNNER = BUILD / "tests/compiler/abi/abi_runner"
PROBES = Path("tests/compiler/abi/probes.hpp")


def marked_lines(path, mark):
    """The number of each line with a comment that starts with `mark`, and the rest of that comment."""
    lines = enumerate((ROOT / path).read_text().splitlines(), start=1)
    return [(number, line.partition(f"// {mark}: ")[2]) for number, line in lines if f"// {mark}: " in line]


class Abis(CommandTest):
    def check_probes(self, library, device):
        with self.start(RUNNER, library, LANEWISE_DEVICE=device) as runner:
            output, errors = runner.communicate()
        if runner.returncode == 4:
            self.skipTest(output.strip())
        self.assertEqual(runner.returncode, 0, output + errors)
        # Once from the kernel, and once from the runner's own call.
        self.assertEqual(output.count("printed group -5 0.5\n"), 2, output)
        for line, words in marked_lines(PROBES, "fault"):
            self.assertRegex(output, rf"(?m)^{PROBES}:{line}:[1-9]\d*: .*{re.escape(words)}")
        self.assertIn("lambda at launches.cpp:", output)

    def test_cpu_and_wgsl_images_give_what_linux_computes(self):
        for host in HOSTS:
            for device in set(host.devices) - {"cuda"}:
                with self.subTest(host.triple, device=device):
                    self.check_probes(built_for(host) / "retargeted.so", device)

    def test_machine_code_for_android_on_x86_runs_as_it_is(self):
        link(self.folder / "android.so", built_for(ANDROID_X86) / "launches.o")
        self.check_probes(self.folder / "android.so", "cpu")

    def test_objects_have_the_hosts_format_and_images_for_its_devices(self):
        for host in HOSTS:
            with self.subTest(host.triple):
                file = built_for(host) / "launches.o"
                self.assertIn(f"Format: {host.object_format}\n", self.execute(TOOLS / "llvm-readobj", file).stdout)
                signs = {"cuda": b".visible .entry", "cpu": b"_kernel0.cpu", "webgpu": b"@compute"}
                contents = file.read_bytes()
                self.assertEqual(tuple(name for name, sign in signs.items() if sign in contents), host.devices)

    def test_cpu_images_call_only_what_macos_has(self):
        zig, _ = header_folders()
        self.execute(
            *(TOOLS / "ld64.lld", "-arch", "arm64", "-platform_version", "macos", "14", "14", "-dylib", "-dead_strip"),
            *("-exported_symbol", "_launch_probe", built_for(MACOS) / "launches.o", zig / "libc/darwin/libSystem.tbd"),
        )

    def test_ptxas_takes_the_ptx_made_under_microsofts_abi(self):
        images = re.findall(rb"\.version [^\0]*", (built_for(MSVC) / "launches.o").read_bytes())
        self.assertGreaterEqual(len(images), (ROOT / PROBES).read_text().count('    visit("'))
        for image in images:
            self.execute(TOOLS / "ptxas", "-O0", "-arch=sm_90", self.write("image.ptx", image.decode()))

    def test_bad_kernels_are_refused_at_their_lines(self):
        path = PROGRAMS / "refused.cpp"
        for host in HOSTS:
            with self.subTest(host.triple):
                refusals = (built_for(host) / "refusals.txt").read_text()
                for line, words in marked_lines(path, "error"):
                    self.assertRegex(refusals, rf"(?m)^{path}:{line}:[1-9]\d*: error: .*{re.escape(words)}")

    def test_kernels_are_named_as_on_linux(self):
        for host in HOSTS:
            with self.subTest(host.triple):
                listing = (built_for(host) / "accepted.ptx").read_text()
                self.assertEqual(
                    re.findall(r"lanewise kernel: (.*)", listing),
                    ["copy", "Lookup", "hopper", "lambda at accepted.cpp:27"],
                )
                self.assertIn(".entry launch_all_lambda_at_accepted_cpp_27_kernel3(", listing)

    def test_without_libdevice_ptx_is_left_out_unless_asked_for(self):
        command = (COMPILER, "-std=c++23", f"-I{ROOT}/include", "-c", ROOT / PROGRAMS / "accepted.cpp", "-o", "kept.o")
        absent = {"LANEWISE_LIBDEVICE": str(self.folder / "absent.bc")}
        self.write("one.cpp", "")
        errors = self.execute(COMPILER, "--lanewise-targets=sm_80", "-c", "one.cpp", status=1, **absent).stderr
        self.assertIn("error: the PTX targets need NVIDIA's libdevice", errors)
        self.assertIn("warning: no kernel is built for CUDA", self.execute(*command, **absent).stderr)
        contents = (self.folder / "kept.o").read_bytes()
        self.assertIn(b"@compute", contents)
        self.assertNotIn(b".visible .entry", contents)

    def test_a_host_with_short_pointers_is_refused(self):
        empty = self.write("empty.cpp", "")
        for triple in ("wasm32-unknown-emscripten", "armv7-linux-androideabi", "x86_64-linux-gnux32"):
            errors = self.execute(COMPILER, "--no-default-config", f"--target={triple}", "-c", empty, status=1).stderr
            self.assertIn("kernels need a host with 64-bit pointers", errors)
