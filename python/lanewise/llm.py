"""Language models: load one, and read its text as it comes."""

import json
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any, Literal, NamedTuple, Self, TypedDict, Unpack, get_args

from . import _native
from ._interchange import DeviceLike, as_device
from .errors import InvalidArgumentError

__all__ = ["Generation", "Model", "Options", "Piece", "Usage"]

CacheType = Literal["automatic", "f32", "f16", "q8"]
Ending = Literal["end_token", "stop_string", "max_tokens", "context_full", "cancelled"]


class Options(TypedDict, total=False):
    """They have the names and the defaults of C++'s Sampling and GenerationOptions."""

    max_tokens: int | None
    temperature: float
    top_k: int
    top_p: float
    min_p: float
    seed: int | None
    logit_bias: Mapping[int, float]
    repetition_penalty: float
    repetition_window: int
    frequency_penalty: float
    presence_penalty: float
    stop: str | Sequence[str]
    json_schema: str | Mapping[str, Any]
    log_probabilities: int | None
    ignores_end_token: bool


class Usage(NamedTuple):
    prompt_tokens: int
    reused_tokens: int
    new_tokens: int


@dataclass(frozen=True)
class Piece:
    text: str
    token: int | None
    log_probability: float
    likeliest: list[tuple[int, float]]


class Generation:
    """Gives its text piece by piece. The model writes on in the background, until this is cancelled or dropped."""

    def __init__(self, native: _native.Generation) -> None:
        self._native = native

    def pieces(self) -> Iterator[Piece]:
        """With their tokens and log-probabilities. Ctrl-C cancels the generation."""
        try:
            while (piece := self._native.next()) is not None:
                yield Piece(piece[0].decode(errors="replace"), *piece[1:])
        except KeyboardInterrupt:
            self.cancel()
            raise

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> str:
        return next(piece.text for piece in self.pieces() if piece.text)

    def text(self) -> str:
        """Waits for all that has not been read."""
        return "".join(self)

    def cancel(self) -> None:
        self._native.cancel()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.cancel()

    @property
    def ending(self) -> Ending | None:
        """None until all of the text has been read."""
        index = self._native.ending()
        return None if index is None else get_args(Ending)[index]

    @property
    def usage(self) -> Usage:
        return Usage(*self._native.usage())


class Model:
    """`name` is a file, a folder or a Hugging Face name. Generations that overlap are batched, from any thread."""

    def __init__(
        self,
        name: str | os.PathLike[str],
        device: DeviceLike = None,
        *,
        context: int = 0,
        parallel: int = 4,
        cache_tokens: int = 0,
        cache_type: CacheType = "automatic",
        tokenizer: str | os.PathLike[str] = "",
        chat_template: str | os.PathLike[str] = "",
    ) -> None:
        if cache_type not in get_args(CacheType):
            raise InvalidArgumentError(f"cache_type is {cache_type!r}, and must be one of {get_args(CacheType)}")
        if not all(0 <= size < 2**32 for size in (context, parallel, cache_tokens)):
            raise InvalidArgumentError("context, parallel and cache_tokens are from 0 to 2^32 - 1")
        sizes = (context, parallel, cache_tokens, get_args(CacheType).index(cache_type))
        self._native = _native.Model(
            as_device(device), os.fspath(name), *sizes, os.fspath(tokenizer), os.fspath(chat_template)
        )

    @property
    def context(self) -> int:
        return self._native.context()

    def encode(self, text: str) -> list[int]:
        return self._native.encode(text)

    def generate(self, prompt: str | Sequence[int], **options: Unpack[Options]) -> Generation:
        if unknown := options.keys() - Options.__optional_keys__:
            raise TypeError(f"there is no option {min(unknown)!r}; there are {', '.join(Options.__annotations__)}")
        given = SimpleNamespace(**options)
        stop, schema = options.get("stop", ()), options.get("json_schema", "")
        given.stop = [stop] if isinstance(stop, str) else stop
        given.json_schema = schema if isinstance(schema, str) else json.dumps(schema)
        given.logit_bias = list(options.get("logit_bias", {}).items())
        return Generation(self._native.generate(self.encode(prompt) if isinstance(prompt, str) else prompt, given))

    def chat(self, messages: str | Sequence[Mapping[str, str]], **options: Unpack[Options]) -> Generation:
        """The assistant's next message. Each of `messages` has a `role` and a `content`; a string is a user's."""
        listed = [{"role": "user", "content": messages}] if isinstance(messages, str) else messages
        if not all(
            isinstance(each, Mapping) and isinstance(each.get(key), str)
            for each in listed
            for key in ("role", "content")
        ):
            raise InvalidArgumentError("each message is a mapping with the strings 'role' and 'content'")
        return self.generate(self._native.encode_chat([(each["role"], each["content"]) for each in listed]), **options)
