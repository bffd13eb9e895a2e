"""New arrays."""

import math

from . import _native
from ._array import Array, ArrayLike
from ._dtypes import DTypeLike, Number, as_dtype, with_number
from ._interchange import DLPACK_CPU, DeviceLike, as_device, from_dlpack
from ._native import DType
from ._shapes import ShapeLike, as_shape
from .errors import DeviceError, InvalidArgumentError, ShapeError


def empty(shape: ShapeLike, dtype: DTypeLike = DType.float32, device: DeviceLike = None) -> Array:
    return Array(_native.allocate(as_device(device), as_dtype(dtype), as_shape(shape), False))


def zeros(shape: ShapeLike, dtype: DTypeLike = DType.float32, device: DeviceLike = None) -> Array:
    return Array(_native.allocate(as_device(device), as_dtype(dtype), as_shape(shape), True))


def full(shape: ShapeLike, value: Number, dtype: DTypeLike | None = None, device: DeviceLike = None) -> Array:
    result = empty(shape, with_number(DType.bool, value) if dtype is None else dtype, device)
    result[...] = value
    return result


def ones(shape: ShapeLike, dtype: DTypeLike = DType.float32, device: DeviceLike = None) -> Array:
    return full(shape, 1, dtype, device)


def arange(
    start: float, stop: float | None = None, step: float = 1, dtype: DTypeLike | None = None, device: DeviceLike = None
) -> Array:
    if stop is None:
        start, stop = 0, start
    if step == 0:
        raise InvalidArgumentError("the step cannot be 0")
    counted = empty(max(-math.floor((start - stop) // step), 0), DType.int64, device)
    _native.count_up(counted)
    if not all(isinstance(bound, int) for bound in (start, stop, step)):
        counted = counted.astype(DType.float64 if dtype and as_dtype(dtype) is DType.float64 else DType.float32)
    return (counted if (start, step) == (0, 1) else counted * step + start).contiguous(dtype)


def upload(values: ArrayLike, dtype: DType | None, device: _native.Device) -> Array:
    import numpy

    try:
        host = numpy.asarray(values)
    except ValueError as error:
        raise ShapeError(str(error)) from None
    if dtype is None:
        # Python's own floats become float32, which every device has.
        narrowed = {} if hasattr(values, "dtype") else {"float64": "float32", "complex128": "complex64"}
        dtype = as_dtype(narrowed.get(host.dtype.name, host.dtype.name))
    carried = DType.float32 if dtype is DType.bfloat16 else dtype
    # Python's own integers are checked against the type's range on the way.
    source = host if hasattr(values, "dtype") else values
    result = empty(host.shape, carried, device)
    _native.write(result, numpy.ascontiguousarray(source, carried.name).reshape(-1).view(numpy.uint8))
    return result.contiguous(dtype)


def asarray(values: ArrayLike, dtype: DTypeLike | None = None, device: DeviceLike = None) -> Array:
    """Copies what is on the host. An array on a GPU, or one of ours, is shared if it has that type and device."""
    wanted = None if dtype is None else as_dtype(dtype)
    if not isinstance(values, Array):
        if not hasattr(values, "__dlpack__") or hasattr(values, "__array_interface__"):
            return upload(values, wanted, as_device(device))
        is_on_host = values.__dlpack_device__()[0] == DLPACK_CPU
        values = from_dlpack(values)
        if is_on_host:
            return upload(values.numpy(), wanted or values.dtype, as_device(device))
    assert isinstance(values, Array)
    if device is not None and as_device(device) != values.device:
        return upload(values.numpy(), wanted or values.dtype, as_device(device))
    return values if wanted in (None, values.dtype) else values.astype(wanted)


def operands(*given: ArrayLike) -> list[Array]:
    """What is on the host joins the others' device. Arrays on two devices are an error."""
    placed = [
        asarray(each) if hasattr(each, "__dlpack_device__") and each.__dlpack_device__()[0] != DLPACK_CPU else each
        for each in given
    ]
    devices = {each.device for each in placed if isinstance(each, Array)}
    if len(devices) > 1:
        names = " and ".join(sorted(device.name for device in devices))
        raise DeviceError(f"the arrays are on {names}; move one with `to`")
    return [each if isinstance(each, Array) else asarray(each, device=next(iter(devices), None)) for each in placed]
