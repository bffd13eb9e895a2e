"""What can be checked of the image with no container engine."""

import json
import os
import signal
import sys
import urllib.request

from harness import BUILD, ROOT, CommandTest

TOOLS = (BUILD / "lib/lanewise/tools").resolve()


class Container(CommandTest):
    def service(self, **variables):
        script = 'source "$0/scripts/environment.sh" && environment compose "$0/scripts/compose-environment.yml"'
        folder = self.execute("bash", "-c", script, ROOT, **os.environ).stdout.strip()
        command = [f"{folder}/bin/docker-compose", "--file", ROOT / "compose.yaml", "config", "--format", "json"]
        return json.loads(self.execute(*command, **variables).stdout)["services"]["lanewise"]

    def test_the_service_reserves_a_gpu_and_is_published_on_loopback_only(self):
        service = self.service()
        self.assertEqual(service["deploy"]["resources"]["reservations"]["devices"][0]["capabilities"], ["gpu"])
        self.assertEqual([port["host_ip"] for port in service["ports"]], ["127.0.0.1"])

    def test_the_files_of_the_image_run_the_service(self):
        self.execute(
            sys.executable, "-B", ROOT / "scripts/install.py", BUILD, "full", PATH=f"{TOOLS}/bin:/usr/bin:/bin"
        )
        self.execute(ROOT / "scripts/runtime_files.sh", "full", "image")
        program = self.folder / "image/bin/lanewise"
        self.assertNotIn(str(TOOLS), self.execute("ldd", program).stdout)
        self.assertNotRegex(" ".join(file.name for file in (self.folder / "image").rglob("*")), "libcu[^r]|libnv|LLVM")

        command = self.service(LANEWISE_MODEL=str(self.shared_files("data/llm/*K-F32.gguf")[0]))["command"]
        here = [{"cuda": "cpu", "0.0.0.0": "127.0.0.1"}.get(word, word) for word in command]
        server = self.enterContext(self.start(program, *here, "--port", "0"))
        self.addCleanup(server.kill)
        address = next(word for line in server.stderr for word in line.split() if word.startswith("http://"))
        request = json.dumps({"prompt": "Once upon a", "max_tokens": 1, "temperature": 0}).encode()
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(
            f"{address.rstrip('/')}/v1/completions", request
        ) as reply:
            self.assertEqual(json.load(reply)["choices"][0]["text"], " time")
        server.send_signal(signal.SIGTERM)
        self.assertEqual(server.wait(), 0)
