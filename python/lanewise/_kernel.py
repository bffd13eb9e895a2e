"""Kernels that are written in C++."""

from __future__ import annotations

import copy
import numbers
import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ._array import Array
from ._dtypes import INTEGERS, as_dtype
from ._interchange import as_stream, borrow, home_of, stream_of
from ._native import CompiledKernel, DType, Stream
from .errors import InputOutputError, InvalidArgumentError, NotFoundError

PathLike = str | os.PathLike[str]

CPP_TYPES = {dtype: f"std::{dtype.name}_t" for dtype in INTEGERS} | {
    DType.bool: "bool",
    DType.float16: "lanewise::half",
    DType.bfloat16: "lanewise::bfloat16",
    DType.float32: "float",
    DType.float64: "double",
    DType.complex64: "std::complex<float>",
}
ENTRY = """extern "C" [[gnu::visibility("default")]]
void lanewise_describe_kernel(lanewise::detail::DescribedKernel* out) {
    *out = %s;
}
"""
# The operand depends on a parameter, so that a template's name makes the condition false, and is no error.
PLAIN = (
    """template <class LanewiseFinder> auto lanewise_describe_plain() {
    if constexpr (requires { LanewiseFinder::address_of(&%s); }) {
        return lanewise::detail::describe_kernel<LanewiseFinder::address_of(&%s)>();
    } else {
        return lanewise::detail::DescribedKernel{};
    }
}
"""
    + ENTRY % "lanewise_describe_plain<lanewise::detail::FunctionFinder>()"
)
NAMED_TEMPLATE = """struct LanewiseTemplate {
    template <class... LanewiseTypes> requires requires { auto(&%s<LanewiseTypes...>); }
    static constexpr auto instance() { return &%s<LanewiseTypes...>; }
};
"""


def read_source(path: PathLike) -> bytes:
    try:
        return Path(path).read_bytes()
    except OSError as error:
        raise (NotFoundError if isinstance(error, FileNotFoundError) else InputOutputError)(
            f"{path}: {error.strerror}"
        ) from None


def is_array(value: object) -> bool:
    return hasattr(value, "__dlpack_device__")


def choose_stream(arrays: Sequence[Any], stream: object) -> Stream | None:
    """The one given, or else that of the first array that is another library's."""
    if stream is not None:
        return as_stream(stream)
    own = [each.device for each in arrays if isinstance(each, Array)]
    foreign = [each for each in arrays if not isinstance(each, Array)]
    if own and foreign and own[0].kind == "check" and home_of(foreign[0]).kind == "cpu":
        return own[0].stream
    return stream_of(foreign[0]) if foreign else None


def shared(value: Any, stream: Stream | None) -> Array:
    return value if isinstance(value, Array) else borrow(value, stream or stream_of(value))


def in_cpp(value: object) -> str:
    """A number or an element type, as a template's argument or a macro's value. A string is C++ already."""
    if isinstance(value, numbers.Real):
        return str(value).lower()
    return value if isinstance(value, str) else CPP_TYPES[as_dtype(value)]


def directive(macro: str, value: object) -> str:
    if not re.fullmatch(r"[^\W\d]\w*(\([\w, .]*\))?", macro):
        raise InvalidArgumentError(f"{macro!r} is not a macro's name")
    # A value's lines are joined, and an empty line follows in case it ends in a backslash.
    return f"#define {macro} " + " \\\n".join(in_cpp(value).splitlines()) + "\n\n"


class Kernel:
    """The function `name` of a C++ source. It is compiled now or, if it is a template, for each launch's types."""

    def __init__(
        self,
        source: str | bytes,
        name: str,
        *,
        include_folders: Sequence[PathLike] = (),
        definitions: Mapping[str, object] | None = None,
        file: str = "kernel.cpp",
    ) -> None:
        if not re.fullmatch(r"(::)?[^\W\d]\w*(::[^\W\d]\w*)*(<.*>)?", name):
            raise InvalidArgumentError(f"{name!r} is not a function's name")
        self._source = (source.encode() if isinstance(source, str) else source).removeprefix(b"\xef\xbb\xbf")
        self._name, self._file = name, file
        folders = [include_folders] if isinstance(include_folders, str | os.PathLike) else include_folders
        self._flags = [f"-I{Path(folder).absolute()}" for folder in folders]
        self._macros = "".join(directive(macro, value) for macro, value in (definitions or {}).items())
        self._instances: dict[tuple[object, ...], CompiledKernel] = {}
        self._specialised: dict[str, Kernel] = {}
        function = self._load(PLAIN % (name, name))
        self._compiled = None if function.is_template else function

    @classmethod
    def from_file(
        cls,
        path: PathLike,
        name: str,
        *,
        include_folders: Sequence[PathLike] = (),
        definitions: Mapping[str, object] | None = None,
    ) -> Kernel:
        """The file's folder is searched for headers."""
        others = [include_folders] if isinstance(include_folders, str | os.PathLike) else include_folders
        folders = [Path(path).parent, *others]
        return cls(read_source(path), name, include_folders=folders, definitions=definitions, file=os.fspath(path))

    def _load(self, entry: str) -> CompiledKernel:
        from ._compiler import library_for

        return CompiledKernel(library_for(self._macros, self._source, self._file, entry, self._flags))

    def __getitem__(self, arguments: object) -> Kernel:
        """A template's instance: `kernel[lw.float32, 4]`. A string is C++."""
        words = ", ".join(map(in_cpp, arguments if isinstance(arguments, tuple) else (arguments,)))
        if words not in self._specialised:
            instance = copy.copy(self)
            instance._name, instance._specialised = f"{self._name}<{words}>", {}
            instance._compiled = instance._load(ENTRY % f"lanewise::detail::describe_kernel<&{instance._name}>()")
            self._specialised[words] = instance
        return self._specialised[words]

    def _instance(self, arguments: tuple[Any, ...]) -> CompiledKernel:
        key = tuple([each.dtype for each in arguments if is_array(each)])
        if (instance := self._instances.get(key)) is None:
            types = [CPP_TYPES[as_dtype(dtype)] for dtype in key]
            distinct = list(dict.fromkeys(types))
            # Each list of types is tried in turn: the distinct ones, one for each array, and then fewer.
            lists = [distinct, types, *(distinct[:count] for count in reversed(range(len(distinct))))]
            tags = ", ".join(f"static_cast<std::tuple<{', '.join(each)}>*>(nullptr)" for each in lists)
            entry = (
                NAMED_TEMPLATE % (self._name, self._name)
                + ENTRY % f"lanewise::detail::describe_template<LanewiseTemplate>({tags})"
            )
            instance = self._instances[key] = self._load(entry)
        return instance

    def __call__(self, size: int | tuple[int, ...], *arguments: Any, stream: Any = None, shared_bytes: int = 0) -> None:
        """Queues it over that many indices, groups or points. Other libraries' arrays are used where they are."""
        compiled = self._compiled or self._instance(arguments)
        if compiled.launch(size, arguments, stream if stream is None else as_stream(stream), shared_bytes):
            return
        places = [place for place in range(len(arguments)) if compiled.takes_array(place)]
        chosen = choose_stream([arguments[place] for place in places], stream)
        own = tuple(shared(each, chosen) if place in places else each for place, each in enumerate(arguments))
        compiled.launch(size, own, chosen, shared_bytes)
