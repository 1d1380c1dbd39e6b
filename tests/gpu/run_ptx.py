"""Runs one launch of a saved kernel in the PTX interpreter, as the layer's LAYER_INTERPRETER: run_ptx.py FILE GROUPS.

The chip is LAYER_CHIP. A race, a stray access or a bank conflict is a failure; halfcl's own check judges the result.
PTX_SPOIL=OLD=NEW first changes the PTX by a regular expression, to show that a mistake is found.
"""

import os
import re
import sys
from pathlib import Path

import numpy as np
from budgets import Kernel
from compilers import ptx_of
from ptx import Group, Program
from ptx_memory import Fault, GlobalMemory

OUTPUT = 2


def launch(kernel: Kernel, groups: int) -> None:
    saved = kernel.file.with_suffix(".ptx")
    if not saved.exists():
        saved.write_text(ptx_of(os.environ["LAYER_CHIP"], kernel.file, kernel.options))
    old, _, new = os.environ.get("PTX_SPOIL", "").partition("=")
    items = next(int(option.removeprefix("-DGROUP=")) for option in kernel.options if option.startswith("-DGROUP="))
    program = Program(re.sub(old, new, saved.read_text()), items)
    files = sorted(kernel.file.parent.glob(f"{kernel.file.name}.?"))
    memory = GlobalMemory(kernel.name, [file.read_bytes() for file in files])
    for number in range(groups):
        group = Group(program, number, memory)
        group.run()
        if group.shared.conflicts:
            raise Fault(f"{group.shared.conflicts} bank conflicts")
    files[OUTPUT].write_bytes(memory.regions[OUTPUT].tobytes())


if __name__ == "__main__":
    kernel = Kernel(Path(sys.argv[1]))
    try:
        # The registers of items that sit an instruction out hold anything.
        with np.errstate(all="ignore"):
            launch(kernel, int(sys.argv[2]))
    except Fault as fault:
        sys.exit(f"{kernel}: {fault}")
