"""Memory and streams that are shared with other libraries."""

import sys
from collections.abc import Callable
from functools import cache
from typing import Any

from . import _native
from ._array import Array
from ._native import Device, Stream
from .errors import DeviceError, DTypeError, InvalidArgumentError

DeviceLike = Device | str | None

DLPACK_CPU, DLPACK_CUDA, DLPACK_PINNED, DLPACK_MANAGED = 1, 2, 3, 13
LEGACY_STREAM, NO_STREAM = 1, -1
STREAMS_KEPT = 64

device_named: Callable[[str], Device] = cache(Device)
# To drop an adopted stream waits for its work, so the latest are kept.
adopted: dict[tuple[Device, int], Stream] = {}


def as_device(given: DeviceLike) -> Device:
    return _native.current_device() if given is None else given if isinstance(given, Device) else device_named(given)


def adopt(device: Device, handle: int, owner: object) -> Stream:
    key = (device, 0 if handle == LEGACY_STREAM else handle)
    kept = adopted.pop(key, None)
    stream = adopted[key] = kept or _native.adopt_stream(device, key[1], owner)
    if len(adopted) > STREAMS_KEPT:
        adopted.pop(next(iter(adopted)), None)
    return stream


def as_stream(given: Any) -> Stream:
    """Ours over a stream of PyTorch or CuPy, which it keeps alive."""
    if isinstance(given, Stream):
        return given
    if hasattr(given, "cuda_stream"):
        return adopt(device_named(f"cuda:{given.device.index}"), given.cuda_stream, given)
    if hasattr(given, "ptr") and hasattr(given, "device_id"):
        ordinal = given.device_id if given.device_id >= 0 else sys.modules["cupy"].cuda.Device().id
        return adopt(device_named(f"cuda:{ordinal}"), given.ptr, given)
    raise InvalidArgumentError(f"{given!r} is no CUDA stream of PyTorch or CuPy")


def library_of(array: object) -> str:
    roots = {kind.__module__.partition(".")[0] for kind in type(array).__mro__}
    return next((name for name in ("torch", "cupy", "jax", "jaxlib") if name in roots), "")


def home_of(array: Any) -> Device:
    """The device that can share its memory."""
    if not hasattr(array, "__dlpack_device__"):
        raise DTypeError(f"a {type(array).__name__} is no array that can be shared; convert it with `asarray`")
    kind, ordinal = array.__dlpack_device__()
    if kind in (DLPACK_CUDA, DLPACK_MANAGED):
        return device_named(f"cuda:{ordinal}")
    if kind not in (DLPACK_CPU, DLPACK_PINNED):
        raise DeviceError(f"Lanewise cannot share the memory of DLPack's device type {int(kind)}")
    current = _native.entered_device()
    return current if current and current.kind == "check" else device_named("cpu")


def stream_of(array: Any) -> Stream:
    """The stream that the array's own library would use now, if that is known, and otherwise ours."""
    device, library = home_of(array), library_of(array)
    if device.kind != "cuda" or library not in ("torch", "cupy"):
        return device.stream
    cuda = sys.modules[library].cuda
    return as_stream(
        cuda.current_stream(array.device) if library == "torch" else cuda.get_current_stream(array.device.id)
    )


def borrow(array: Any, stream: Stream) -> Array:
    library = library_of(array)
    options: dict[str, object] = {}
    if stream.device.kind == home_of(array).kind == "cuda":
        options["stream"] = stream.cuda_handle or LEGACY_STREAM
    if library == "torch":
        if array.is_neg():
            raise InvalidArgumentError("the tensor's negation is still to be applied; call resolve_neg")
        array = array.detach()
    try:
        capsule = array.__dlpack__(max_version=(1, 0), **options)
    except TypeError:
        capsule = array.__dlpack__(**options)
    borrowed = Array(_native.borrow(capsule, stream))
    if library.startswith("jax"):
        _native.forbid_writes(borrowed)
    return borrowed


def from_dlpack(array: Any) -> Array:
    """Shares the memory of another library's array, after that library's work on it so far."""
    return array if isinstance(array, Array) else borrow(array, home_of(array).stream)


def lend(
    array: Array, stream: int | None, version: tuple[int, int] | None, place: tuple[int, int] | None, copy: bool | None
) -> object:
    if place is not None and tuple(place) != array.__dlpack_device__():
        if place[0] != DLPACK_CPU or copy is False:
            raise BufferError(f"an array on {array.device.name} can only leave it as a copy to the host")
        array, stream = array.to("cpu"), None
    elif array.device.kind == "webgpu":
        raise BufferError("no other library can reach the memory of webgpu; use `numpy` or `to`")
    elif min(array.strides, default=0) < 0:
        # PyTorch ends the process when it meets one.
        if copy is False:
            raise BufferError("an array with a negative stride is only handed over as a copy")
        array = array.copy()
    elif copy:
        array = array.copy()
    consumer = None if stream == NO_STREAM else stream or LEGACY_STREAM
    return _native.lend(array, consumer, version is not None and version[0] >= 1)
