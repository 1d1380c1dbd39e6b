"""Runs a program on Mesa's OpenCL, with llvmpipe as a GPU. `scripts/with mesa25 PROGRAM...` calls this."""

import os
import sys

from toolchains import on_rusticl

if __name__ == "__main__":
    # Mesa 22 knows only LP_CL as the way to enable llvmpipe.
    command = on_rusticl(sys.argv[1], "llvmpipe", [*sys.argv[2:]], RUSTICL_DEVICE_TYPE="gpu", LP_CL="1")
    os.execvp(command[0], tuple(command))
