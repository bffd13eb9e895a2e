import json
import random
import re
import signal
import socket
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from serving import CHAT, TEXT, ServerTest, asking, events, wait_until

ENDLESS = asking("*", stream=True)
ROOMY = ("--context", "1000000")  # More tokens than come in the time that a test takes.
MALFORMED = [
    (b"", "JSON|empty"),
    (b"{", "JSON"),
    (b"[]", "object"),
    (b'{"messages": "\xff"}', "UTF-8"),
    (b'{"a":' * 1000 + b"1" + b"}" * 1000, "deep"),
    ({}, "'messages' is required"),
    ({"messages": []}, "at least one"),
    ({"messages": [3]}, "role"),
    ({"messages": [{"role": "king", "content": "a"}]}, "role"),
    ({"messages": [{"role": "user"}]}, "content"),
    ({"messages": [{"role": "user", "content": [{"type": "image_url"}]}]}, "not text"),
    ({"messages": [{"role": "assistant", "tool_calls": [{"function": {"name": "f", "arguments": "{"}}]}]}, "arguments"),
    (asking("a", temperature=-1), "temperature"),
    (asking("a", temperature="hot"), "temperature"),
    (asking("a", top_p=1.5), "top_p"),
    (asking("a", max_tokens=-1), "max_tokens"),
    (asking("a", max_tokens=1.5), "max_tokens"),
    (asking("a", n=0), "'n'"),
    (asking("a", stream="yes"), "stream"),
    (asking("a", stop=[1]), "stop"),
    (asking("a", stop=["a"] * 100), "stop"),
    (asking("a", logit_bias={"a": 1}), "logit_bias"),
    (asking("a", logit_bias={"99999": 1}), "token 99999"),
    (asking("a", top_logprobs=21), "top_logprobs"),
    (asking("a", tools=[{}]), "tools"),
    (asking("a", tool_choice="required"), "tool_choice"),
    (asking("a", response_format={"type": "yaml"}), "response_format"),
    (asking("a", response_format={"type": "json_schema", "json_schema": {"schema": {"type": "cat"}}}), "'type'"),
    (asking("a " * 300, stream=True), "context holds 128"),
]


def streamed_text(chunks):
    choices = [choice for chunk in chunks if chunk != "[DONE]" for choice in chunk["choices"]]
    return "".join(choice["text"] if "text" in choice else choice["delta"].get("content", "") for choice in choices)


class Replies(ServerTest):
    def check_fault(self, found, status, cause):
        self.assertEqual(found[0], status, found)
        self.assertEqual(list(found[1]["error"]), ["message", "type", "param", "code"])
        self.assertRegex(found[1]["error"]["message"], cause)

    def test_completions_give_llama_cpps_text(self):
        server = self.serve(self.stories())
        cases = map(
            json.loads, self.shared_files("data/llm/expected/llamacpp-greedy.jsonl")[0].read_text().splitlines()
        )
        cases = [case for case in cases if "F32" in case["model"]]
        self.assertTrue(cases)
        for case in cases:
            request = {"prompt": case["prompt"], "max_tokens": case["new_tokens"], "temperature": 0}
            reply = server.get(TEXT, request)
            self.assertEqual(reply["choices"][0]["text"], case["continuation"])
            self.assertEqual(reply["choices"][0]["finish_reason"], "length")
            self.assertEqual(reply["usage"]["total_tokens"], len(case["prompt_ids"] + case["ids"]))
            chunks = server.get(TEXT, request | {"prompt": case["prompt_ids"], "stream": True, "echo": True})
            self.assertEqual((streamed_text(chunks), chunks[-1]), (case["prompt"] + case["continuation"], "[DONE]"))

    def test_a_character_that_spans_tokens_is_sent_whole(self):
        chunks = self.serve(self.scripted()).get(CHAT, asking("$", stream=True))
        self.assertEqual([chunk["choices"][0]["delta"].get("content") for chunk in chunks[:-1]], ["", "€", None])

    def test_a_control_token_in_a_message_stays_text(self):
        reply = self.serve(self.scripted()).get(CHAT, asking("<|end|>!"))
        self.assertEqual(reply["usage"]["prompt_tokens"], 1 + len("<|end|>!"))

    def test_a_shared_beginning_is_computed_once(self):
        server = self.serve(self.scripted())
        usages = [server.get(CHAT, asking("x" * 100 + ending))["usage"] for ending in "!$"]
        self.assertEqual([usage["prompt_tokens_details"]["cached_tokens"] for usage in usages], [0, 96])
        self.assertEqual(server.metric("prompt_tokens_cached_total"), 96)
        self.assertEqual(server.metric("generated_tokens_total"), 6)
        self.assertEqual(server.metric(f'requests_total{{route="{CHAT}",status="200"}}'), 2)
        self.assertEqual(server.metric('first_token_seconds_bucket{le="+Inf"}'), 2)

    def test_bad_requests_get_errors_in_openais_shape(self):
        server = self.serve(self.stories(), "--max-request-bytes", "20000")
        for body, cause in MALFORMED:
            with self.subTest(cause=cause):
                self.check_fault(server.call(CHAT, body), 400, cause)
        self.assertEqual(server.call(CHAT, MALFORMED[-1][0])[1]["error"]["code"], "context_length_exceeded")
        for prompt in (None, 3, [-1], [512], [], ["a", 1.5]):
            self.check_fault(server.call(TEXT, {"prompt": prompt}), 400, "prompt|vocabulary")
        self.check_fault(server.call("/v1/nothing"), 404, "route")
        self.check_fault(server.call(CHAT), 405, "POST")
        self.check_fault(server.call(CHAT, b" " * 30_000_000), 413, "20000")
        self.check_fault(server.call("/v1/embeddings", {"input": "a"}), 404, "route")
        self.check_fault(server.call(CHAT, iter([b" " * 7000] * 3)), 413, "20000")
        self.check_fault(server.call(CHAT, b"a", {"Content-Type": "multipart/form-data; boundary=a"}), 415, "JSON")
        # What `curl -d` says that it sends.
        padded = json.dumps(asking("a", max_tokens=1)).encode() + b" " * 10_000
        server.get(CHAT, padded, {"Content-Type": "application/x-www-form-urlencoded"})

    def test_the_key_guards_all_but_health_and_the_page(self):
        server = self.serve(self.scripted(), "--api-key", "sesame")
        for headers in ({}, {"Authorization": "Bearer sesam"}, {"Authorization": "sesame"}):
            for path, body in ((CHAT, asking("!")), ("/v1/models", None), ("/metrics", None)):
                self.check_fault(server.call(path, body, headers), 401, "API key")
        server.get(CHAT, asking("!"), {"Authorization": "Bearer sesame"})
        self.assertEqual(server.get("/health"), {"status": "ok"})
        self.assertIn("<title>", server.get("/"))

    def test_other_sites_pages_are_refused(self):
        server = self.serve(self.scripted(), "--allow-origin", "https://friend.example")
        for headers in (
            {"Origin": "https://other.example"},
            {"Origin": "http://other.example", "Host": "other.example"},
        ):
            self.check_fault(server.call(CHAT, asking("!"), headers), 403, "--allow-origin")
        for origin in (server.address, "https://friend.example"):
            server.get(CHAT, asking("!"), {"Origin": origin})

    def test_a_full_queue_gets_429_and_a_client_that_leaves_frees_its_place(self):
        server = self.serve(self.scripted(), *ROOMY, "--parallel", "1", "--queue", "1")
        streaming = server.send(CHAT, ENDLESS)
        wait_until(lambda: server.metric("requests_running") == 1)
        waiting = server.send(CHAT, asking("*"))
        wait_until(lambda: server.metric("requests_waiting") == 1)
        self.check_fault(server.call(CHAT, asking("!")), 429, "try again")
        streaming.close()
        waiting.close()
        wait_until(lambda: server.metric("requests_open") == server.metric("cache_tokens_used") == 0)
        self.assertEqual(server.metric("requests_abandoned_total"), 2)
        server.get(CHAT, asking("!"))

    def test_every_client_of_a_burst_is_heard(self):
        server = self.serve(self.scripted(), *ROOMY, "--parallel", "1")
        server.process.send_signal(signal.SIGSTOP)
        burst = [server.send(CHAT, asking("*")) for _ in range(40)]
        server.process.send_signal(signal.SIGCONT)
        wait_until(lambda: server.metric("requests_open") == 40)
        for connection in burst:
            connection.close()

    def test_sigterm_finishes_the_open_requests(self):
        server = self.serve(self.scripted(), *ROOMY, "--parallel", "1")
        first = server.send(CHAT, ENDLESS)
        wait_until(lambda: server.metric("requests_running") == 1)
        queued = [server.send(CHAT, asking("!", stream=streams)) for streams in (True, False)]
        wait_until(lambda: server.metric("requests_waiting") == 2)
        server.process.send_signal(signal.SIGTERM)
        wait_until(lambda: server.call("/health")[0] == 503)
        self.check_fault(server.call(CHAT, asking("!")), 503, "shutting down")
        first.close()
        self.assertEqual(streamed_text(events(queued[0].getresponse())), "Hello there, friend")
        self.assertEqual(json.load(queued[1].getresponse())["choices"][0]["message"]["content"], "Hello there, friend")
        for connection in queued:
            connection.close()
        self.assertEqual(server.process.wait(), 0)

    def test_it_listens_on_loopback_and_shares_no_port(self):
        server = self.serve(self.scripted())
        self.assertEqual(server.host, "127.0.0.1")
        self.assertIn("in use", self.refusal("serve", self.scripted(), "--port", str(server.port)))

    def test_a_bad_template_is_refused_with_its_line(self):
        template = self.write("chat.jinja", "a\n{% nonsense %}")
        self.assertIn("chat.jinja:2", self.refusal("serve", self.stories(), "--port", "0", "--chat-template", template))


class Crowd(ServerTest):
    def setUp(self):
        super().setUp()
        self.server = self.serve(self.stories(), "--cache-tokens", "1024")
        choose = random.Random(1)
        names, deeds = ["Lily", "Tom", "A cat", "The old man"], ["ran", "saw a ball", "was sad", "went home", "ate"]
        openings = ["", "Once upon a time, there was a big red house on a hill, far away from the town and the sea. "]
        prompts = [f"{opening}{name} {deed}" for opening in openings for name in names for deed in deeds]
        self.requests = [
            {"prompt": prompt, "max_tokens": choose.randint(20, 70), "temperature": 0} for prompt in prompts
        ]
        self.alone = [self.server.get(TEXT, request)["choices"][0]["text"] for request in self.requests]

    def act(self, number):
        choose = random.Random(number)
        index, kind = choose.randrange(len(self.requests)), choose.randrange(10)
        request = self.requests[index]
        if kind == 0:
            self.assertEqual(self.server.call(CHAT, choose.choice(MALFORMED)[0])[0], 400)
        elif kind == 1:
            with socket.create_connection((self.server.host, self.server.port)) as client:
                client.sendall(
                    choose.choice([b"\0\xff\r\n\r\n", b"POST /v1/completions HTTP/1.1\r\nContent-Length: 99\r\n\r\n{"])
                )
        elif kind == 2:
            connection = self.server.send(TEXT, request | {"stream": True})
            with connection.getresponse() as response:
                self.assertTrue(self.alone[index].startswith(streamed_text([next(events(response))])))
            connection.close()
        elif kind < 7:
            self.assertEqual(streamed_text(self.server.get(TEXT, request | {"stream": True})), self.alone[index])
        else:
            self.assertEqual(self.server.get(TEXT, request)["choices"][0]["text"], self.alone[index])

    def kibibytes_after(self, numbers):
        with ThreadPoolExecutor(32) as clients:
            list(clients.map(self.act, numbers))
        wait_until(lambda: self.server.metric("requests_open") == self.server.metric("cache_tokens_used") == 0)
        return int(re.search(r"RssAnon:\s*(\d+)", Path(f"/proc/{self.server.process.pid}/status").read_text())[1])

    def test_32_clients_get_the_answers_that_they_would_alone_and_memory_does_not_grow(self):
        warm = self.kibibytes_after(range(300))
        later = self.kibibytes_after(range(300, 1300))
        print(f"memory: {warm} KiB when warm, {later} KiB after 1,000 more requests")
        # The allocator's arenas and the threads' stacks come and go by about this much.
        self.assertLess(later - warm, 2048)
