import os
import pty
import select
import subprocess
import termios

from harness import LANEWISE
from scripted_model import MARKUP
from serving import PATIENCE_SECONDS, ServerTest, wait_until


class Piped(ServerTest):
    def chat(self, typed, *flags):
        command = [LANEWISE, "chat", self.scripted(), "--device", "cpu", *flags]
        return subprocess.run(command, input=typed, env=self.environment, capture_output=True, text=True, check=False)

    def test_each_line_gets_its_answer_and_thought_stays_apart(self):
        result = self.chat("Hi!\r\n\ntwo \\\nlines$\n&\n?")
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertTrue(result.stdout.startswith(f"Hello there, friend\n€\n{MARKUP}\n<tool_call>"), result.stdout)
        self.assertIn("I should look.", result.stderr)

    def test_a_conversation_that_outgrows_the_context_is_an_error(self):
        result = self.chat("Hi!\n" * 3, "--context", "40")
        self.assertEqual((result.returncode, result.stdout), (1, "Hello there, friend\n" * 2))
        self.assertIn("outgrown the context of 40 tokens", result.stderr)
        for command in ("/clear", "/undo"):
            self.assertEqual(self.chat(f"Hi!\n{command}\n" * 3, "--context", "40").returncode, 0)


class Terminal(ServerTest):
    def expect(self, words):
        """Returns what came before them."""
        while words.encode() not in self.seen:
            self.assertTrue(select.select([self.terminal], [], [], PATIENCE_SECONDS)[0], self.seen[-500:])
            self.seen += os.read(self.terminal, 1 << 16)
        before, self.seen = self.seen.split(words.encode(), 1)
        return before

    def type(self, keys):
        """Once the editor has the terminal."""
        self.expect("> ")
        wait_until(lambda: not termios.tcgetattr(self.terminal)[3] & termios.ICANON)
        os.write(self.terminal, keys.encode())

    def test_ctrl_c_stops_the_answer_and_not_the_program(self):
        self.terminal, theirs = pty.openpty()
        self.addCleanup(os.close, self.terminal)
        self.seen = b""
        process = subprocess.Popen(
            ["setsid", "--ctty", LANEWISE, "chat", self.scripted(), "--device", "cpu", "--context", "1000000"],
            env=self.environment | {"TERM": "xterm"},
            **dict.fromkeys(("stdin", "stdout", "stderr"), theirs),
        )
        self.enterContext(process)
        self.addCleanup(process.kill)
        os.close(theirs)

        self.type("*\n")
        self.expect("and on and on")
        os.write(self.terminal, b"\x03")
        self.expect("(stopped)")
        self.type("é!\n")
        self.expect("Hello there, friend")
        self.type("\x1b[A\n")  # The up arrow brings the last line back.
        self.assertIn("é".encode(), self.expect("Hello there, friend"))
        self.type("&\n")
        self.expect("</b>[31m")
        self.type("\x04")
        self.assertEqual(process.wait(), 0)
