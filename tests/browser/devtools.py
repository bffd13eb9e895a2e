"""Drives one page of headless Chromium, over the DevTools protocol on a pair of pipes."""

import contextlib
import json
import os
import signal
import socket
import subprocess
import tempfile

from chromium import FLAGS, PATIENCE_SECONDS


class Page:
    def __init__(self, pipe):
        self.pipe, self.held, self.count, self.session = pipe, b"", 0, {}
        target = self.command("Target.createTarget", url="about:blank")
        self.session = self.command("Target.attachToTarget", targetId=target["targetId"], flatten=True)

    def command(self, method, **parameters):
        self.count += 1
        self.pipe.sendall(
            json.dumps({"id": self.count, "method": method, "params": parameters} | self.session).encode() + b"\0"
        )
        while True:
            while b"\0" not in self.held:
                more = self.pipe.recv(1 << 16)
                assert more, "the browser has ended"
                self.held += more
            message, self.held = self.held.split(b"\0", 1)
            if (reply := json.loads(message)).get("id") == self.count:
                assert "result" in reply, reply
                return reply["result"]

    def evaluate(self, expression):
        return self.command("Runtime.evaluate", expression=expression, returnByValue=True)["result"].get("value")

    def enter(self, field, words):
        """Types into a field, and presses Enter."""
        self.evaluate(f"document.getElementById('{field}').select()")
        self.command("Input.insertText", text=words)
        self.command("Input.dispatchKeyEvent", type="keyDown", key="Enter", windowsVirtualKeyCode=13, text="\r")


@contextlib.contextmanager
def open_page(browser, address, flags=()):
    ours, theirs = socket.socketpair()
    ours.settimeout(PATIENCE_SECONDS)
    with ours, tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        as_root = ["--no-sandbox"] if os.geteuid() == 0 else []
        command = [browser, *FLAGS, *flags, *as_root, "--remote-debugging-pipe", f"--user-data-dir={home}/profile"]
        with theirs:
            # The browser reads descriptor 3, and writes 4.
            process = subprocess.Popen(
                ["sh", "-c", 'exec "$@" 3<&0 4>&0 </dev/null >/dev/null 2>&1', "sh", *command],
                env={"HOME": home, "TMPDIR": home, "PATH": "/usr/bin:/bin", "LANG": "C.UTF-8"},
                stdin=theirs,
                start_new_session=True,
            )
        try:
            page = Page(ours)
            page.command("Page.navigate", url=address)
            yield page
        finally:
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()
