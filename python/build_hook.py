"""Builds what a wheel has beside the sources: the library, and two modules that are made from the C headers.

`_ffi.py` holds the declarations, for cffi. `_operations.py` has a function for each enumerated operation.
"""

import json
import os
import re
import shutil
import subprocess
import sysconfig
import tempfile
from pathlib import Path
from typing import Any

import cffi
from hatchling.builders.hooks.plugin.interface import BuildHookInterface

# PyOpenCL gives and takes its objects' addresses as integers, which so need no cast.
OPENCL_TYPES = """
typedef uint32_t cl_uint;
typedef uint64_t cl_ulong;
typedef uintptr_t cl_context, cl_command_queue, cl_mem, cl_event;
"""

OPERATIONS_START = '''"""Generated from halfcl.h by build_hook.py."""

from __future__ import annotations

from numpy.typing import DTypeLike
from pyopencl.array import Array

from . import _elementwise, _reductions, _rows
from ._arguments import Axes, Scalar
'''

TEMPLATES = {
    "UNARY": '''
def {name}(x: Array, out: Array | None = None) -> Array:
    """`{enumerator}` of each element of a float16 array, correctly rounded.{comment}"""
    return _elementwise.unary({value}, x, out)
''',
    "BINARY": '''
def {name}(x: Array | Scalar, y: Array | Scalar, out: Array | None = None, *, dtype: DTypeLike | None = None) -> Array:
    """`{enumerator}` of x and y, which broadcast. Either may be a number.{comment}"""
    return _elementwise.binary({value}, x, y, out, dtype)
''',
    "REDUCE": '''
def {name}(
    x: Array, axis: Axes = None, dtype: DTypeLike | None = None, out: Array | None = None, keepdims: bool = False
) -> Array:
    """`{enumerator}` over an axis, a tuple of axes, or all of them.{comment}"""
    return _reductions.reduce({value}, x, axis, dtype, out, keepdims)
''',
    "NORM": '''
def {name}_norm(
    x: Array,
    gain: Array | Scalar | None = None,
    bias: Array | Scalar | None = None,
    *,
    axis: Axes = -1,
    epsilon: Scalar = 1e-5,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
) -> Array:
    """`normalize` with `{enumerator}`.{comment}"""
    return _rows.normalize(x, gain, bias, kind="{name}", axis=axis, epsilon=epsilon, dtype=dtype, out=out)
''',
}

# As in NumPy, `min` and `max` are the reductions.
RENAMED = {"HALFCL_BINARY_MIN": "minimum", "HALFCL_BINARY_MAX": "maximum"}

NUMPY_SPELLINGS = {
    "neg": "negative",
    "abs": "absolute",
    "recip": "reciprocal",
    "atan": "arctan",
    "sub": "subtract",
    "mul": "multiply",
    "div": "divide",
    "pow": "power",
    "atan2": "arctan2",
    "log_sum_exp": "logsumexp",
}


def declarations(header: str) -> str:
    """The part of a header that cffi can read: types, functions and integer constants."""
    text = header.partition("/* The checks of scalars. */")[0]
    text = re.sub(r"/\*.*?\*/|#ifdef __cplusplus.*?#endif", "", text, flags=re.DOTALL)
    return re.sub(r"^#(?!define \w+ -?\d+$).*", "", text, flags=re.MULTILINE)


def operations(header: str) -> str:
    """The text of `_operations.py`."""
    enumerators = rf"(?:/\*\*\n((?: \*.*\n)+?) \*/\n)?#define (HALFCL_({'|'.join(TEMPLATES)})_(\w+)) (\d+)"
    parts = [OPERATIONS_START]
    for comment, enumerator, family, name, value in re.findall(enumerators, header):
        name = RENAMED.get(enumerator, name.lower())
        comment = "\n\n" + comment.replace(" * ", "    ") + "    " if comment else ""
        parts.append(TEMPLATES[family].format(name=name, enumerator=enumerator, value=value, comment=comment))
        if name in NUMPY_SPELLINGS:
            parts.append(f"\n{NUMPY_SPELLINGS[name]} = {name}\n")
    text = "\n".join(parts)
    return f"{text}\n\n__all__ = {re.findall(r'(?m)^(?:def )?([a-z0-9_]+)(?:[(]| = )', text)}\n"


def build_library(root: Path) -> Path:
    """Runs cargo, and returns the shared library, by whatever name this system gives it."""
    cargo = os.environ.get("CARGO", "cargo")
    if not shutil.which(cargo):
        raise RuntimeError(f"building halfcl needs Rust, but there is no {cargo} on the PATH")
    options = ["--release", "--locked", "--package", "halfcl", "--message-format", "json-render-diagnostics"]
    output = subprocess.run([cargo, "build", *options], cwd=root, check=True, stdout=subprocess.PIPE).stdout
    messages = map(json.loads, output.splitlines())
    built = next(message for message in messages if message.get("target", {}).get("name") == "halfcl")
    return next(file for file in map(Path, built["filenames"]) if file.suffix in (".so", ".dylib", ".dll"))


def generate(root: Path, folder: Path) -> list[Path]:
    """Puts the library and the two modules into `folder`, and returns them."""
    built = build_library(root)
    library, ffi_module, operations_module = folder / built.name, folder / "_ffi.py", folder / "_operations.py"
    # A running program may have the old one loaded, so that is not written over.
    library.unlink(missing_ok=True)
    shutil.copy(built, library)

    headers = [(root / "include" / name).read_text() for name in ("halfcl_convert.h", "halfcl.h")]
    ffi = cffi.FFI()
    ffi.cdef(OPENCL_TYPES + "".join(map(declarations, headers)))
    ffi.set_source("halfcl._ffi", None)
    ffi.emit_python_code(str(ffi_module))
    ffi_module.write_text(f'# mypy: ignore-errors\n{ffi_module.read_text()}\nLIBRARY_FILE = "{library.name}"\n')
    operations_module.write_text(operations(headers[1]))
    return [library, ffi_module, operations_module]


class LibraryHook(BuildHookInterface):  # type: ignore[type-arg, misc, unused-ignore]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        root = Path(self.root)
        if version == "editable":
            generate(root, root / "python" / "halfcl")
        else:
            self.scratch = tempfile.TemporaryDirectory()
            for file in generate(root, Path(self.scratch.name)):
                build_data["force_include"][str(file)] = f"halfcl/{file.name}"
        # The library knows nothing of Python, so one wheel serves every version of it.
        build_data["pure_python"] = False
        build_data["tag"] = "py3-none-" + re.sub(r"[-.]", "_", sysconfig.get_platform())
