"""The exceptions."""

__all__ = ["Error"]


class Error(Exception):
    """A refused or failed call. It is also a `TypeError`, `ValueError` or `MemoryError` where NumPy raises one."""

    status: int | None = None
    """The `halfcl_status`, if the C library was reached."""


class ArgumentTypeError(Error, TypeError):
    """An argument is of the wrong class, or has the wrong dtype."""


class ArgumentValueError(Error, ValueError):
    """An argument has the wrong value, shape, strides or context."""


class OutOfMemoryError(Error, MemoryError):
    """There is no room for a result."""
