"""The C library: its functions, enumerators and statuses."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from . import _ffi  # type: ignore[attr-defined, unused-ignore]
from ._errors import ArgumentTypeError, ArgumentValueError, Error, OutOfMemoryError

ffi: Any = _ffi.ffi
# It stays loaded: handles are still destroyed while the interpreter takes its modules apart.
lib: Any = ffi.dlopen(str(Path(__file__).with_name(_ffi.LIBRARY_FILE)), getattr(ffi, "RTLD_NODELETE", 0))

_EXCEPTIONS: dict[int, type[Error]] = {
    lib.HALFCL_INVALID_TYPE: ArgumentTypeError,
    lib.HALFCL_OUT_OF_MEMORY: OutOfMemoryError,
    lib.HALFCL_NO_OPENCL: Error,
    lib.HALFCL_NO_DEVICE: Error,
    lib.HALFCL_INTERNAL_ERROR: Error,
}


def text(pointer: Any) -> str:
    """A copy of a C string."""
    return str(ffi.string(pointer), "utf-8", "replace")


def enumerators(family: str) -> dict[str, int]:
    """The constants that start with HALFCL_`family`_, by the rest of their names in lower case."""
    prefix = f"HALFCL_{family}_"
    return {name.removeprefix(prefix).lower(): getattr(lib, name) for name in dir(lib) if name.startswith(prefix)}


def failure(status: int, renamed: Mapping[str, str] | None = None) -> Error:
    """This thread's last failure. `renamed` maps C's names of arguments to Python's, where they differ."""
    message = text(lib.halfcl_last_error()).replace("_inc is", "'s stride is")
    if renamed:
        message = re.sub(r"\w+", lambda word: renamed.get(word[0], word[0]), message)
    is_from_opencl = status > lib.HALFCL_NULL_ARGUMENT
    error = _EXCEPTIONS.get(status, Error if is_from_opencl else ArgumentValueError)(message)
    error.status = status
    return error


def check(status: int) -> None:
    """Raises unless a call succeeded."""
    if status:
        raise failure(status)
