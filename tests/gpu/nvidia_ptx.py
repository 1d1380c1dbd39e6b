"""Prints the PTX that NVIDIA's driver makes of an OpenCL program: nvidia_ptx.py LIBRARY FILE OPTIONS.

The driver's front end is a library with an undocumented entry point. It gets a process of its own in case it crashes.
"""

import sys
from ctypes import CDLL, byref, c_char_p, c_size_t
from pathlib import Path

if __name__ == "__main__":
    library, file, options = sys.argv[1:]
    source = Path(file).read_bytes()
    log, ptx = c_char_p(), c_char_p()
    sources = byref(c_char_p(source)), 1, byref(c_size_t(len(source)))
    if CDLL(library).NvCliCompileProgram(*sources, options.encode(), byref(log), byref(ptx)) != 0:
        sys.exit((log.value or b"no log").decode())
    sys.stdout.buffer.write(ptx.value or b"")
