"""Builds with `./dev web`, serves folders on loopback, and opens their pages in Chromium."""

import contextlib
import functools
import os
import subprocess
import threading
import time
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from chromium import PATIENCE_SECONDS, find_browser
from devtools import open_page
from harness import ROOT, SHARED, CommandTest


def build_web(*arguments):
    result = subprocess.run([ROOT / "dev", "web", *arguments], capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stderr[-6000:]
    return Path(result.stdout.strip())


class Files(SimpleHTTPRequestHandler):
    """The site, with the shared data under /data/."""

    def translate_path(self, path):
        own = super().translate_path(path)
        self.server.asked.append(Path(own))
        return os.path.join(SHARED, os.path.relpath(own, self.directory)) if path.startswith("/data/") else own

    def end_headers(self):
        self.send_header("Cache-Control", "no-store")
        super().end_headers()

    def log_message(self, *_):
        pass


@contextlib.contextmanager
def serving(folder):
    with ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Files, directory=folder)) as server:
        server.asked = []
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


class SiteTest(CommandTest):
    """One browser and one server for the whole class."""

    @classmethod
    def open_site(cls, folder):
        cls.server = cls.enterClassContext(serving(folder))
        cls.page = cls.enterClassContext(open_page(find_browser(), "about:blank"))
        cls.page.command("Page.enable")

    def visit(self, path, first_script=""):
        """`first_script` runs before the page's own."""
        self.page.evaluate("window.isOld = true")
        added = self.page.command("Page.addScriptToEvaluateOnNewDocument", source=first_script)
        self.page.command("Page.navigate", url=f"http://127.0.0.1:{self.server.server_port}/{path}")
        self.wait_for("!window.isOld && document.readyState == 'complete'")
        self.page.command("Page.removeScriptToEvaluateOnNewDocument", **added)

    def text(self, name):
        return self.page.evaluate(f"document.getElementById('{name}').textContent")

    def wait_for(self, expression):
        """Gives the value once it is true."""
        deadline = time.monotonic() + PATIENCE_SECONDS / 5
        while not (value := self.page.evaluate(expression)):
            self.assertLess(time.monotonic(), deadline, (expression, self.page.evaluate("document.body.innerText")))
            time.sleep(0.05)
        return value
