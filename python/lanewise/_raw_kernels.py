"""Kernels that are given as WGSL or PTX."""

from typing import Any

from . import _native
from ._creation import asarray
from ._interchange import DeviceLike, as_device
from ._kernel import choose_stream, is_array, shared
from ._shapes import ShapeLike, as_shape
from .errors import DTypeError, ShapeError


def three(sizes: ShapeLike) -> tuple[int, ...]:
    given = as_shape(sizes)
    if not 1 <= len(given) <= 3 or min(given) < 0 or max(given) >> 32:
        raise ShapeError(f"{sizes} is not 1 to 3 sizes below 2^32")
    return (*given, 1, 1)[:3]


def bytes_of(value: Any) -> tuple[bytes, str]:
    """With NumPy's letter for its kind."""
    if value is None:
        return bytes(8), "p"
    if type(value) in (bool, int, float):
        raise DTypeError(
            f"the size of {value!r} is not known; give it as one of NumPy's, such as numpy.float32({value})"
        )
    return memoryview(value).tobytes(), value.dtype.kind if hasattr(value, "dtype") else "V"


class WgslKernel:
    """A compute shader, for a `webgpu` device. `entry_point` may be left out where there is only one."""

    def __init__(
        self, source: str, entry_point: str = "", *, device: DeviceLike = "webgpu", file: str = "wgsl"
    ) -> None:
        self.device = as_device(device)
        self._shader = _native.WgslShader(self.device, source, entry_point, file)

    def __call__(self, workgroups: ShapeLike, *bindings: Any, stream: _native.Stream | None = None) -> None:
        """Argument `n` goes to `@group(0) @binding(n)`. For a uniform, it may be bytes or a scalar of NumPy."""
        chosen = stream or self.device.stream
        arrays = [
            shared(each, chosen) if is_array(each) else asarray(bytearray(bytes_of(each)[0]), device=self.device)
            for each in bindings
        ]
        self._shader.dispatch(three(workgroups), arrays, chosen)


class PtxKernel:
    """The entry `name` of PTX or a cubin, for a `cuda` device. Nothing checks what it reads and writes."""

    def __init__(self, code: str | bytes, name: str, *, device: DeviceLike = "cuda", file: str = "ptx") -> None:
        self.device = as_device(device)
        self._function = _native.PtxFunction(self.device, code.encode() if isinstance(code, str) else code, name, file)

    def __call__(
        self, grid: ShapeLike, block: ShapeLike, *arguments: Any, stream: Any = None, shared_bytes: int = 0
    ) -> None:
        """An array stands for its address, and None for no address. Other values are bytes, or scalars of NumPy."""
        chosen = choose_stream([each for each in arguments if is_array(each)], stream) or self.device.stream
        own = [shared(each, chosen) if is_array(each) else bytes_of(each) for each in arguments]
        self._function.launch(three(grid), three(block), shared_bytes, own, chosen)
