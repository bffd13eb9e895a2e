"""Each of Lanewise's exceptions is also the built-in one that a caller would expect."""


class Error(Exception):
    """Where the cause is a line of a kernel's source, `file`, `line` and `column` give it."""

    file: str | None = None
    line: int | None = None
    column: int | None = None


class InvalidArgumentError(Error, ValueError):
    pass


class DTypeError(Error, TypeError):
    pass


class ShapeError(InvalidArgumentError):
    pass


class StrideError(InvalidArgumentError):
    pass


class DeviceError(InvalidArgumentError):
    """An array is on another device than the work."""


class NotFoundError(Error, LookupError):
    """A device, a file or a model is absent."""


class UnsupportedError(Error, NotImplementedError):
    """The call is well formed, but this device or release cannot do it."""


class OutOfMemoryError(Error, MemoryError):
    pass


class BadDataError(Error, ValueError):
    """A file is cut short, corrupt or beyond a stated limit."""


class InputOutputError(Error, OSError):
    pass


class CompileError(Error):
    pass


class CompilerMissingError(NotFoundError):
    pass


class KernelFaultError(Error, RuntimeError):
    """A kernel used a bad index, threw or failed an assertion. The device still works."""


class DeviceLostError(Error, RuntimeError):
    """The device no longer works in this process."""


class DriverError(Error, RuntimeError):
    pass
