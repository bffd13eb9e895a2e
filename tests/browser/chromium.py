"""Compiles WGSL modules with Tint, in one run of headless Chromium."""

import contextlib
import json
import os
import queue
import shutil
import signal
import subprocess
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

PAGE = Path(__file__).with_name("validate.html")
PATIENCE_SECONDS = 900
FLAGS = [
    "--headless",
    "--enable-unsafe-webgpu",
    "--use-webgpu-adapter=swiftshader",
    "--disable-gpu-watchdog",
    "--disable-dev-shm-usage",
    # The page's server is all that the browser can reach.
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--no-proxy-server",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-extensions",
    "--no-first-run",
]


def find_browser():
    """The one that LANEWISE_CHROMIUM names, or else one on the path, or None."""
    if "LANEWISE_CHROMIUM" in os.environ:
        return os.environ["LANEWISE_CHROMIUM"] or None
    return next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)


def find_swiftshader(browser):
    """The manifest of its Vulkan driver, or None. Debian's `chromium` is a script, apart from the browser."""
    folders = (Path(browser).resolve().parent, Path("/usr/lib/chromium"))
    return next(filter(Path.exists, (folder / "vk_swiftshader_icd.json" for folder in folders)), None)


@contextlib.contextmanager
def serve(modules, outcomes):
    """Yields the page's address. What the page posts goes to the queue `outcomes`."""
    files = {"/": ("text/html", PAGE.read_bytes()), "/modules": ("application/json", json.dumps(modules).encode())}

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            if self.path not in files:
                self.send_error(404)
                return
            kind, contents = files[self.path]
            self.send_response(200)
            self.send_header("Content-Type", kind)
            self.end_headers()
            self.wfile.write(contents)

        def do_POST(self):
            outcome = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            self.send_response(204)
            self.end_headers()
            outcomes.put(outcome)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()


def visit(browser, address, outcomes):
    """Keeps the page open until it has an outcome, or the browser ends."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home, Path(home, "log").open("w+") as log:
        # Chromium has no sandbox for root, as in a container, and must be told so.
        as_root = ["--no-sandbox"] if os.geteuid() == 0 else []
        process = subprocess.Popen(
            [browser, *FLAGS, *as_root, f"--user-data-dir={home}/profile", address],
            env={"HOME": home, "TMPDIR": home, "PATH": "/usr/bin:/bin"},
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
        )
        threading.Thread(target=lambda: outcomes.put({"failure": f"status {process.wait()}"}), daemon=True).start()
        try:
            outcome = outcomes.get(timeout=PATIENCE_SECONDS)
        except queue.Empty:
            outcome = {"failure": f"no answer in {PATIENCE_SECONDS} s"}
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
        if "failure" in outcome:
            log.seek(0)
            raise RuntimeError(f"{browser} could not compile WGSL: {outcome['failure']}\n{log.read()[-2000:]}")
        return outcome["errors"]


def describe(module, error):
    source = module.splitlines()[error["line"] - 1].strip() if error["line"] else ""
    return f"line {error['line']}: {error['text']}\n    {source}"


def tint_complaints(browser, modules):
    """For each module, Tint's errors with their notes and source lines; empty if it is valid."""
    outcomes = queue.SimpleQueue()
    with serve(modules, outcomes) as address:
        errors = visit(browser, address, outcomes)
    return ["\n".join(describe(module, one) for one in found) for module, found in zip(modules, errors, strict=True)]
