"""Arrays, your own kernels, language models, training and rendering, on CUDA, WebGPU and the CPU."""

from . import _native, fft, llm, nn
from ._array import Array
from ._creation import arange, asarray, empty, full, ones, zeros
from ._elementwise import cos, exp, floor, log, maximum, minimum, sin, sqrt, tanh, where
from ._folds import argmax, argmin, cumsum, max, mean, min, prod, segment_sum, sum
from ._interchange import as_stream, from_dlpack
from ._kernel import Kernel
from ._native import Device, DType, Event, Stream, current_device, devices
from ._network import attention, average_pool, convolve, layer_norm, log_softmax, max_pool, rms_norm, softmax
from ._ordering import argsort, compress, histogram, sort, take, unique
from ._products import matmul, sparse_matmul
from ._random import Generator
from ._raw_kernels import PtxKernel, WgslKernel
from ._scene import Scene
from .errors import (
    BadDataError,
    CompileError,
    CompilerMissingError,
    DeviceError,
    DeviceLostError,
    DriverError,
    DTypeError,
    Error,
    InputOutputError,
    InvalidArgumentError,
    KernelFaultError,
    NotFoundError,
    OutOfMemoryError,
    ShapeError,
    StrideError,
    UnsupportedError,
)

__version__ = _native.version

bool = DType.bool
int8 = DType.int8
uint8 = DType.uint8
int16 = DType.int16
uint16 = DType.uint16
int32 = DType.int32
uint32 = DType.uint32
int64 = DType.int64
uint64 = DType.uint64
float16 = DType.float16
bfloat16 = DType.bfloat16
float32 = DType.float32
float64 = DType.float64
complex64 = DType.complex64

__all__ = [
    "Array",
    "BadDataError",
    "CompileError",
    "CompilerMissingError",
    "DType",
    "DTypeError",
    "Device",
    "DeviceError",
    "DeviceLostError",
    "DriverError",
    "Error",
    "Event",
    "Generator",
    "InputOutputError",
    "InvalidArgumentError",
    "Kernel",
    "KernelFaultError",
    "NotFoundError",
    "OutOfMemoryError",
    "PtxKernel",
    "Scene",
    "ShapeError",
    "Stream",
    "StrideError",
    "UnsupportedError",
    "WgslKernel",
    "arange",
    "argmax",
    "argmin",
    "argsort",
    "as_stream",
    "asarray",
    "attention",
    "average_pool",
    "bfloat16",
    "bool",
    "complex64",
    "compress",
    "convolve",
    "cos",
    "cumsum",
    "current_device",
    "devices",
    "empty",
    "exp",
    "fft",
    "float16",
    "float32",
    "float64",
    "floor",
    "from_dlpack",
    "full",
    "histogram",
    "int8",
    "int16",
    "int32",
    "int64",
    "layer_norm",
    "llm",
    "log",
    "log_softmax",
    "matmul",
    "max",
    "max_pool",
    "maximum",
    "mean",
    "min",
    "minimum",
    "nn",
    "ones",
    "prod",
    "rms_norm",
    "segment_sum",
    "sin",
    "softmax",
    "sort",
    "sparse_matmul",
    "sqrt",
    "sum",
    "take",
    "tanh",
    "uint8",
    "uint16",
    "uint32",
    "uint64",
    "unique",
    "where",
    "zeros",
]
