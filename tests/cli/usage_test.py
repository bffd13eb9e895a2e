import json
import os
import shutil
import signal
import subprocess

from harness import LANEWISE, CommandTest

COMMANDS = ("run", "build", "inspect", "new", "devices", "doctor", "profile", "generate", "tokenize", "info")
COMMANDS += ("bench llm", "bench vecadd")


class Usage(CommandTest):
    def test_version_and_help_go_to_standard_output(self):
        self.assertRegex(self.lanewise("--version").stdout, r"^lanewise \d+\.\d+\.\d+\n$")
        overview = self.lanewise("--help").stdout
        for command in COMMANDS:
            with self.subTest(command=command):
                self.assertIn(command.split()[0], overview)
                result = self.lanewise(*command.split(), "--help")
                self.assertIn(f"lanewise {command}", result.stdout)
                self.assertEqual(result.stderr, "")

    def test_bad_usage_exits_2_and_names_the_cause(self):
        cases = [
            ([], "name a command"),
            (["bench"], "bench vecadd"),
            (["frobnicate"], "frobnicate"),
            (["bench", "frobnicate"], "frobnicate"),
            (["devices", "--frobnicate"], "--frobnicate"),
            (["run"], "FILE"),
            (["run", "a.cpp", "--device"], "--device"),
            (["build", "a.cpp"], "--output"),
            (["build", "a.cpp", "b.cpp", "-o", "a"], "b.cpp"),
            (["inspect", "a.cpp", "--emit"], "--emit"),
            (["inspect", "a.cpp", "--emit", "cobol"], "'cobol' is not one of ir, ptx"),
        ]
        for arguments, cause in cases:
            with self.subTest(arguments=arguments):
                self.assertIn(cause, self.refusal(*arguments, status=2))

    def test_a_bad_number_is_bad_usage(self):
        cases = {
            "--max-tokens": ["-1", "", "ten", "1.5", "1e3", "5x", " 5", "0x10", str(2**64)],
            "--temperature": ["-0.5", "", "warm", "nan", "inf", "1e999", "0,5"],
        }
        for option, values in cases.items():
            for value in values:
                with self.subTest(option=option, value=value):
                    message = self.refusal("generate", "model.gguf", "--prompt", "a", option, value, status=2)
                    self.assertIn(f"{option}: '{value}' is not a", message)

    def test_a_prompt_arrives_as_it_was_written(self):
        model = self.shared_files("data/llm/stories260K-Q8_0.gguf")[0]

        def prompt_ids(*arguments):
            output = self.lanewise("generate", model, *arguments, "--max-tokens", "1", "--json").stdout
            return json.loads(output)["prompt_ids"]

        start = prompt_ids("--prompt", "")
        self.assertEqual(prompt_ids("--prompt="), start)
        for prompt in ("-x", "--", "--json", "--help", "{}", "[[aa]]", "[a,b]", "%%", "'a'", "a=b", "info"):
            with self.subTest(prompt=prompt):
                tokenize = [LANEWISE, "tokenize", model]
                expected = start + json.loads(subprocess.check_output(tokenize, input=prompt, text=True))
                self.assertEqual(prompt_ids("--prompt", prompt), expected)
                self.assertEqual(prompt_ids(f"--prompt={prompt}"), expected)

    def test_a_missing_file_exits_1_and_is_named(self):
        for command in (["run"], ["build", "-o", "a"], ["inspect", "--emit", "ptx"], ["info"], ["tokenize"]):
            with self.subTest(command=command):
                self.assertIn("no such.file", self.refusal(*command, "no such.file"))

    def test_a_closed_pipe_ends_the_command_quietly(self):
        read_end, write_end = os.pipe()
        os.close(read_end)
        self.addCleanup(os.close, write_end)
        self.assertEqual(self.lanewise("devices", stdout=write_end, status=-signal.SIGPIPE).stderr, "")

    def test_a_full_disk_is_an_error(self):
        with open("/dev/full", "w") as full:
            for arguments in (["devices"], ["--version"]):
                self.assertIn("standard output", self.lanewise(*arguments, stdout=full, status=1).stderr)

    def test_a_copy_without_the_compiler_says_so(self):
        self.write("a.cpp", "int main() {}")
        copy = shutil.copy(LANEWISE, self.folder)
        self.assertIn("has no compiler", self.execute(copy, "run", "a.cpp", status=1).stderr)
