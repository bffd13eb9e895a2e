import json
import re
import shutil
import signal
from collections import Counter
from itertools import pairwise

from harness import BUILD, LANEWISE, CommandTest

PROGRAM = BUILD / "tests/profiled_program"
UPLOAD_AND_READ = {"host to device": 1, "device to host": 1}


class Profile(CommandTest):
    def profile(self, *command, flags=(), device="cpu", **options):
        return self.lanewise("profile", "-o", "my trace.json", "--device", device, *flags, "--", *command, **options)

    def events(self):
        """The complete events, each with its track's name, once the file is seen to keep the format's rules."""
        events = json.loads((self.folder / "my trace.json").read_text())["traceEvents"]
        tracks = {(e["pid"], e["tid"]): e["args"]["name"] for e in events if e["ph"] == "M" and e["tid"]}
        spans = [e | {"track": tracks[e["pid"], e["tid"]]} for e in events if e["ph"] != "M"]
        for span in spans:
            self.assertEqual(span["ph"], "X")
            self.assertGreaterEqual(min(span["ts"], span["dur"]), 0)
        for first, second in pairwise(spans):
            if first["tid"] == second["tid"]:
                self.assertLessEqual(round(first["ts"] + first["dur"], 3), second["ts"])
        return spans

    def counts(self):
        return Counter(event["name"] for event in self.events())

    def first_device(self, kind):
        names = [name for name in self.devices() if name.startswith(kind)]
        if not names:
            self.skipTest(f"there is no {kind} device under test")
        return names[0]

    def test_on_cuda_an_upload_of_the_two_layer_network_overlaps_a_kernel(self):
        self.profile(BUILD / "examples/two_layer", device=self.first_device("cuda"))
        events = self.events()
        overlaps = (
            min(copy["ts"] + copy["dur"], kernel["ts"] + kernel["dur"]) - max(copy["ts"], kernel["ts"])
            for copy in events
            for kernel in events
            if copy["name"] == "host to device" and kernel["cat"] == "kernel"
        )
        self.assertGreater(max(overlaps), 0)

    def test_on_cuda_compute_sanitizer_names_the_kernel_and_the_line(self):
        device = self.first_device("cuda")
        sanitizer = shutil.which("compute-sanitizer")
        if sanitizer is None:
            self.skipTest("there is no compute-sanitizer on the path")
        with self.start(sanitizer, PROGRAM, "overrun", LANEWISE_DEVICE=device) as process:
            self.assertRegex(process.communicate()[0], r"at overrun_kernel\d+\S* in \S*profiled_program\.cpp:[1-9]")

    def test_each_stream_has_a_track_and_all_share_a_clock(self):
        for device in self.devices():
            with self.subTest(device=device):
                summary = self.profile(PROGRAM, "streams", device=device).stdout
                tracks = {}
                for event in self.events():
                    tracks.setdefault(event["track"], []).append(event)
                first, second, uploads = (tracks.pop(f"{device} {n}") for n in ("stream 1", "stream 2", "uploads"))
                self.assertEqual(tracks, {})
                self.assertEqual([e["name"] for e in first], ["add<1>"] * 3 + ["device to host"])
                self.assertEqual(
                    [(e["name"], e.get("args", {}).get("bytes")) for e in second],
                    [("device to device", 4096), ("add<2>", None), ("device to host", 4096), ("host to device", 40)],
                )
                # The program ordered these across streams. Rounding may cost a little.
                for before, after in ((uploads[0], first[0]), (first[2], second[0]), (second[3], first[3])):
                    self.assertLessEqual(before["ts"] + before["dur"], after["ts"] + 1)
                self.assertTrue(summary.startswith("result 3\n"))
                self.assertRegex(summary, r"\n +3 +[\d.]+ [um]?s +[\d.]+ [um]?s +[\d.]+% +add<1>\n")
                self.assertRegex(summary, r"\n +2 .*% +[\d.]+  copy device to host\n")
                self.assertAlmostEqual(sum(map(float, re.findall(r"([\d.]+)% ", summary)[:5])), 100, delta=0.3)

    def test_a_kernel_takes_no_longer_than_the_host_waited_for_it(self):
        for device in self.devices():
            with self.subTest(device=device):
                waited = float(self.profile(PROGRAM, "long", device=device).stdout.split()[0])
                _, long = (event["dur"] for event in self.events() if event["name"] == "churn")
                # No device takes 50,000 dependent multiplications in under 50 microseconds.
                self.assertTrue(50 < long < waited, (long, waited))

    def test_a_replay_is_itemised_unless_it_is_asked_for_whole(self):
        for device in self.devices():
            with self.subTest(device=device):
                self.assertIn("result 20\n", self.profile(PROGRAM, "replay", device=device).stdout)
                self.assertEqual(self.counts(), UPLOAD_AND_READ | {"add<1>": 10, "add<2>": 5, "device to device": 5})
                whole = self.profile(PROGRAM, "replay", flags=["--whole-replays"], device=device)
                self.assertIn("result 20\n", whole.stdout)
                self.assertEqual(self.counts(), UPLOAD_AND_READ | {"replay": 5})

    def test_many_launches_between_waits_are_all_timed(self):
        for device in self.devices():
            with self.subTest(device=device):
                self.assertIn("result 1100\n", self.profile(PROGRAM, "launch", "1100", device=device).stdout)
                self.assertEqual(self.counts(), UPLOAD_AND_READ | {"add<1>": 1100})

    def test_a_wgsl_kernel_keeps_its_name_whatever_that_holds(self):
        device = self.first_device("webgpu")
        name = 'a "b" \\ \n\x1b[31m é'
        self.assertNotIn("\x1b", self.profile(PROGRAM, "wgsl", name, device=device).stdout)
        self.assertEqual(self.counts(), UPLOAD_AND_READ | {name: 1})

    def test_child_processes_are_gathered_and_the_status_is_passed_on(self):
        self.profile("sh", "-c", 'cd / && "$0" launch 2 & "$0" launch 3; wait; exit 7', PROGRAM, status=7)
        launches = Counter(event["pid"] for event in self.events() if event["name"] == "add<1>")
        self.assertEqual(sorted(launches.values()), [2, 3])

    def test_a_killed_program_keeps_what_it_waited_for(self):
        self.assertIn("add<1>", self.profile(PROGRAM, "killed", status=128 + signal.SIGKILL).stdout)
        self.assertEqual(self.counts(), UPLOAD_AND_READ | {"add<1>": 4})

    def test_an_interruption_ends_the_program_and_not_the_profile(self):
        for number in (signal.SIGINT, signal.SIGTERM):
            # A shell starts background jobs with SIGINT ignored, which the program would inherit.
            self.addCleanup(signal.signal, number, signal.signal(number, signal.SIG_DFL))
            command = LANEWISE, "profile", "-o", "my trace.json", "--", PROGRAM, "pause"
            with self.subTest(signal=number), self.start(*command, LANEWISE_DEVICE="cpu") as process:
                self.assertEqual(process.stdout.readline(), "result 4\n")
                process.send_signal(number)
                process.communicate()
                self.assertEqual(process.returncode, 128 + number)
                self.assertEqual(self.counts()["add<1>"], 4)
                (self.folder / "my trace.json").unlink()

    def test_beyond_the_limit_the_program_runs_on_untimed(self):
        result = self.profile(PROGRAM, "replay", flags=["--limit", "6"])
        self.assertIn("result 20\n", result.stdout)
        self.assertEqual(len(self.events()), 6)
        self.assertIn("only the first 6 operations", result.stderr)

    def test_what_is_missing_is_said(self):
        self.assertIn("2 operations are left out", self.profile(PROGRAM, "unawaited").stderr)
        self.assertIn("opened no Lanewise device", self.profile("true").stderr)
        self.assertEqual(self.events(), [])

    def test_arguments_arrive_as_they_were_written(self):
        words = ["", "-o", "--", "[a,b]", "{}", "$HOME"]
        output = self.lanewise("profile", "--", "printf", "<%s>", *words).stdout
        self.assertEqual(output, "".join(f"<{word}>" for word in words))
        self.assertTrue((self.folder / "lanewise-profile.json").exists())

    def test_bad_input_is_refused_before_anything_runs_or_is_overwritten(self):
        kept = self.write("kept", "precious")
        self.assertIn("COMMAND", self.refusal("profile", "--", status=2))
        self.assertIn("no such program", self.refusal("profile", "-o", "kept", "--", "no such program"))
        self.assertIn("nowhere", self.refusal("profile", "-o", "nowhere/a.json", "--", "echo", "ran"))
        self.assertIn("would overwrite", self.refusal("profile", "-o", "kept", "--", "cat", "./kept"))
        warned = self.execute(PROGRAM, "launch", "1", LANEWISE_DEVICE="cpu", LANEWISE_PROFILE_LOG=str(kept))
        self.assertIn("is not profiled", warned.stderr)
        self.assertEqual(kept.read_text(), "precious")
        self.assertEqual([file.name for file in self.folder.iterdir()], ["kept"])
