"""OpenAI's own client, unchanged, against `lanewise serve`. It checks each reply against its own types."""

import json
from typing import Literal

import openai
import pydantic

from serving import ServerTest, asking


class Place(pydantic.BaseModel):
    country: Literal["Norway", "Peru"]
    is_cold: bool


class Trip(pydantic.BaseModel):
    to: Place
    days: int = pydantic.Field(ge=1, le=9)


WEATHER = {"name": "weather", "parameters": {"type": "object", "properties": {"city": {"type": "string"}}}}
TOOLS = [{"type": "function", "function": WEATHER}, openai.pydantic_function_tool(Trip)]


class Client(ServerTest):
    def connect(self, model):
        server = self.serve(model, "--api-key", "sesame")
        direct = openai.DefaultHttpxClient(trust_env=False)
        client = openai.OpenAI(
            base_url=f"{server.address}/v1", api_key="sesame", http_client=direct, _strict_response_validation=True
        )
        return self.enterContext(client)

    def test_chat_whole_and_streamed(self):
        client = self.connect(self.scripted())
        self.assertEqual([model.id for model in client.models.list()], [client.models.retrieve("scripted").id])
        reply = client.chat.completions.create(**asking("Hi!"), n=2, logprobs=True, top_logprobs=3)
        self.assertEqual(
            [(one.message.content, one.finish_reason) for one in reply.choices], [("Hello there, friend", "stop")] * 2
        )
        self.assertEqual((reply.usage.prompt_tokens, reply.usage.completion_tokens), (4, 6))
        first = reply.choices[1].logprobs.content[0]
        self.assertEqual((first.token, bytes(first.bytes), len(first.top_logprobs)), ("Hello", b"Hello", 3))

        *chunks, last = client.chat.completions.create(
            **asking("Hi!"), stop="friend", stream=True, stream_options={"include_usage": True}
        )
        self.assertEqual([chunk.choices[0].delta.content for chunk in chunks], ["", "Hello", " there", ", ", None])
        self.assertEqual(
            (chunks[-1].choices[0].finish_reason, last.choices, last.usage.completion_tokens), ("stop", [], 3)
        )

    def test_a_tool_is_called_and_its_result_is_read(self):
        completions = self.connect(self.scripted()).chat.completions
        request = asking("Is it cold?", tools=TOOLS)
        with completions.stream(
            **request | {"tools": [{"type": "function", "function": WEATHER | {"strict": True}}]}
        ) as stream:
            streamed = stream.get_final_completion()
        for reply in (streamed, completions.create(**request)):
            message = reply.choices[0].message
            (call,) = message.tool_calls
            self.assertEqual((reply.choices[0].finish_reason, message.content or None), ("tool_calls", None))
            self.assertEqual((call.function.name, json.loads(call.function.arguments)), ("weather", {"city": "Oslo"}))
            self.assertEqual(message.reasoning_content, "I should look.")
        request["messages"] += [message, {"role": "tool", "tool_call_id": call.id, "content": "snow"}]
        self.assertEqual(completions.create(**request).choices[0].message.content, "It is snowing.")

    def test_schemas_and_forced_calls_hold_a_model_that_knows_neither(self):
        completions = self.connect(self.scripted()).chat.completions
        for seed in range(5):
            request = asking("Hi!", temperature=1, seed=seed)
            self.assertIsInstance(completions.parse(**request, response_format=Trip).choices[0].message.parsed, Trip)
            forced = {"tools": TOOLS, "tool_choice": {"type": "function", "function": {"name": "Trip"}}}
            for options in (forced, {"tools": TOOLS[1:], "tool_choice": "required"}):
                (call,) = completions.create(**request, **options).choices[0].message.tool_calls
                self.assertIn(Trip.model_validate_json(call.function.arguments).days, range(1, 10))

    def test_text_completions(self):
        completions = self.connect(self.stories()).completions
        reply = completions.create(
            model="any", prompt=["Once upon a time", "Lily"], max_tokens=4, temperature=0, logprobs=2
        )
        scores = reply.choices[0].logprobs
        self.assertEqual(
            (len(reply.choices), scores.tokens, scores.text_offset), (2, [",", " there", " was", " a"], [0, 1, 7, 11])
        )
        self.assertEqual(scores.token_logprobs, [max(likeliest.values()) for likeliest in scores.top_logprobs])
        sampled = [
            completions.create(model="any", prompt="", max_tokens=60, seed=seed).choices[0].text for seed in (1, 1, 2)
        ]
        self.assertEqual([text == sampled[0] for text in sampled], [True, True, False])

    def test_errors_become_the_clients_own(self):
        client = self.connect(self.stories())
        with self.assertRaises(openai.BadRequestError) as caught:
            client.chat.completions.create(**asking("a " * 300), stream=True)
        self.assertEqual((caught.exception.code, caught.exception.param), ("context_length_exceeded", "messages"))
        with self.assertRaises(openai.AuthenticationError):
            client.with_options(api_key="barley").models.list()
        with self.assertRaises(openai.NotFoundError):
            client.models.retrieve("another")
