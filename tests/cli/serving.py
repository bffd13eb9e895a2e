"""Starts `lanewise serve` on a free port of this machine, and calls it."""

import http.client
import json
import os
import re
import time

from harness import LANEWISE, CommandTest
from scripted_model import write_scripted_model

PATIENCE_SECONDS = 300
CHAT, TEXT = "/v1/chat/completions", "/v1/completions"


def asking(content, **members):
    return {"model": "any", "messages": [{"role": "user", "content": content}], "temperature": 0} | members


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)
    return found


def events(response):
    """The data of each server-sent event."""
    for line in response:
        if line.startswith(b"data: "):
            yield "[DONE]" if line.strip() == b"data: [DONE]" else json.loads(line[6:])


class Server:
    def __init__(self, process):
        self.process = process
        log = ""
        while not (found := re.search(r"listening on (http://(.+):(\d+))\n", log)):
            line = process.stderr.readline()
            assert line, log
            log += line
        self.address, self.host, self.port = found[1], found[2], int(found[3])

    def send(self, path, body=None, headers=None):
        """Returns the connection, before any reply."""
        connection = http.client.HTTPConnection(self.host, self.port, timeout=PATIENCE_SECONDS)
        encoded = json.dumps(body) if isinstance(body, dict) else body
        connection.request("GET" if body is None else "POST", path, encoded, headers or {})
        return connection

    def call(self, path, body=None, headers=None):
        """The status, and the reply: parsed if it is JSON, and as a list if it is events."""
        connection = self.send(path, body, headers)
        try:
            response = connection.getresponse()
            kind = response.getheader("Content-Type", "")
            if kind == "text/event-stream":
                return response.status, list(events(response))
            return response.status, json.load(response) if kind == "application/json" else response.read().decode()
        finally:
            connection.close()

    def get(self, path, body=None, headers=None):
        status, reply = self.call(path, body, headers)
        assert status == 200, reply
        return reply

    def metric(self, name):
        return float(re.search(rf"^lanewise_{re.escape(name)} (\S+)$", self.get("/metrics"), re.MULTILINE)[1])


class ServerTest(CommandTest):
    def scripted(self):
        folder = self.folder / "scripted"
        return folder if folder.exists() else write_scripted_model(folder)

    def stories(self):
        return self.shared_files("data/llm/stories260K-F32.gguf")[0]

    def serve(self, model, *flags):
        device = os.environ.get("LANEWISE_DEVICE", "cpu")
        process = self.enterContext(self.start(LANEWISE, "serve", model, "--port", "0", "--device", device, *flags))
        self.addCleanup(process.kill)
        return Server(process)
