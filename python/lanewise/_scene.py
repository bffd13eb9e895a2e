from __future__ import annotations

import os
from typing import TYPE_CHECKING

from . import _native
from ._interchange import DeviceLike

if TYPE_CHECKING:
    import numpy
    from numpy.typing import NDArray


class Scene:
    """A glTF, GLB or OBJ file on a `webgpu` device. `environment` is a panorama to light it, by default a studio."""

    def __init__(
        self,
        path: str | os.PathLike[str],
        device: DeviceLike = None,
        *,
        environment: str | os.PathLike[str] = "",
        shadows: bool = True,
        allow_outside_files: bool = False,
    ) -> None:
        name = device.name if isinstance(device, _native.Device) else device or ""
        self._native = _native.Scene(path, os.fspath(environment), name, allow_outside_files, shadows)

    @property
    def clips(self) -> list[tuple[str, float]]:
        """Each animation's name and seconds."""
        return [(name.decode(errors="replace"), seconds) for name, seconds in self._native.clips()]

    def render(
        self,
        width: int = 1280,
        height: int = 720,
        *,
        time: float = 0,
        clip: str | int = "",
        camera: str | int = "",
        orbit: tuple[float, float] | None = None,
        background: str = "#333333",
        exposure: float = 1,
    ) -> NDArray[numpy.uint8]:
        """Rows from the top, of sRGB and alpha: (height, width, 4). The options are those of `lanewise render`."""
        import numpy

        angles = "" if orbit is None else ",".join(map(str, orbit))
        pixels = self._native.render(f"{width}x{height}", time, str(clip), str(camera), angles, background, exposure)
        return numpy.frombuffer(pixels, numpy.uint8).reshape(height, width, 4)
