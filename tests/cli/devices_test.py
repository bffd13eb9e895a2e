import json
import os
import re
import shutil
import signal

from harness import LANEWISE, CommandTest


class Devices(CommandTest):
    def test_json_and_text_tell_of_the_same_devices(self):
        devices = json.loads(self.lanewise("devices", "--json").stdout)["devices"]
        lines = self.lanewise("devices").stdout.splitlines()
        for device, line in zip(devices, lines, strict=True):
            self.assertTrue(line.startswith(f"{device['name']:<8} {device['model']}: "), line)
            self.assertIn(f"{device['memory_bytes'] / 2**30:.1f} GiB", line)
            self.assertEqual(line.split("; features: ")[1].split(), device["features"])
            self.assertIn(device["used_bytes"] or 0, range(device["memory_bytes"] + 1))
            self.assertIn(device["load_percent"] or 0, range(101))
            if device["kind"] == "cuda":
                self.assertGreater(device["used_bytes"], 0)

    def test_the_processors_features_are_those_that_kernels_get(self):
        def features(**variables):
            listing = self.lanewise("devices", "--device", "cpu", "--json", **variables).stdout
            return json.loads(listing)["devices"][0]["features"]

        with open("/proc/cpuinfo") as processor:
            self.assertEqual("avx2" in features(), "avx2" in processor.read().split())
        self.assertEqual(features(LANEWISE_CPU_LEVEL="baseline"), ["cpu", "double", "subgroups"])

    def test_watch_goes_on_until_its_reader_has_gone(self):
        with self.start(LANEWISE, "devices", "--device", "cpu", "--json", "--watch") as process:
            for _ in range(2):
                self.assertEqual(json.loads(process.stdout.readline())["devices"][0]["name"], "cpu")
            process.stdout.close()
            self.assertEqual(process.wait(), -signal.SIGPIPE)


class Doctor(CommandTest):
    def test_each_device_runs_a_kernel(self):
        listed = re.findall(r"^\S+", self.lanewise("devices").stdout, re.MULTILINE)
        report = self.lanewise("doctor").stdout
        self.assertEqual(re.findall(r"^ok +(\S+) .* ran a kernel\.$", report, re.MULTILINE), listed)

    def test_a_machine_with_no_gpu_and_no_compiler_is_no_failure(self):
        copy = self.folder / "bin/lanewise"
        copy.parent.mkdir()
        shutil.copy(LANEWISE, copy)
        (self.folder / "lib").mkdir()
        for library in (LANEWISE.parent.parent / "lib").glob("*.so*"):
            (self.folder / "lib" / library.name).symlink_to(library)
        report = self.execute(copy, "doctor", CUDA_VISIBLE_DEVICES="", VK_DRIVER_FILES=os.devnull).stdout
        self.assertIn("no webgpu device", report)
        self.assertIn("There is no compiler", report)
        self.assertIn("Programs use cpu by default.", report)

    def test_a_bad_setting_is_a_problem(self):
        for name, value in {"LANEWISE_DEVICE": "gpu", "LANEWISE_THREADS": "none"}.items():
            with self.subTest(name=name):
                report = self.lanewise("doctor", status=1, **{name: value}).stdout
                self.assertRegex(report, rf"(?s)\nproblem .*{name}.*{value}")
