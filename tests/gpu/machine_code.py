"""Counts things in a listing of machine code.

For the most 16-byte loads that an item has in flight at once, listings are read from top to bottom. A conditional
branch is taken to fall through, as it does around a guarded load. A jump ends the count, so that the loads of an `if`
and of its `else` are not added up.
"""

import re


def nvidia_loads_in_flight(listing: str) -> int:
    """A load is in flight until an instruction names one of its four registers."""
    most = 0
    pending: list[set[int]] = []
    for guard, opcode, operands in re.findall(r"\*/\s+(@!?\w+ )?([A-Z][\w.]*)([^;\n]*);", listing):
        registers = [int(number) for number in re.findall(r"\bR(\d+)", operands)]
        is_wide_load = opcode.startswith(("LDG", "LD.")) and ".128" in opcode
        used = registers[1:] if is_wide_load else registers
        pending = [load for load in pending if load.isdisjoint(used)]
        if is_wide_load:
            pending.append(set(range(registers[0], registers[0] + 4)))
        elif opcode in ("BRA", "EXIT") and not guard:
            pending = []
        most = max(most, len(pending))
    return most


def amd_loads_in_flight(listing: str) -> int:
    """Loads return in order, and a wait says how many may still be out."""
    most = 0
    is_wide: list[bool] = []
    for opcode, operands in re.findall(r"^\s+([a-z]\w+)(.*)", listing, re.MULTILINE):
        if re.match(r"(global|buffer|flat)_load", opcode):
            is_wide.append(opcode.endswith(("_dwordx4", "_b128")))
        elif opcode == "s_waitcnt" and (left := re.search(r"vmcnt\((\d+)\)", operands)):
            is_wide = is_wide[max(len(is_wide) - int(left[1]), 0) :]
        elif opcode in ("s_branch", "s_endpgm"):
            is_wide = []
        most = max(most, sum(is_wide))
    return most


def instructions_per_hmma(listing: str) -> float:
    """In the shortest of NVIDIA's loops that holds an HMMA."""
    lines = re.findall(r"^\s*(\.L_\w+:|/\*\w+\*/.*;)", listing, re.MULTILINE)
    loops = []
    for end, line in enumerate(lines):
        jump = re.search(r"BRA.*`\((\.L_\w+)\)", line)
        if jump and f"{jump[1]}:" in lines[:end]:
            loops.append([each for each in lines[lines.index(f"{jump[1]}:") : end + 1] if each.endswith(";")])
    main = min((loop for loop in loops if "HMMA" in "".join(loop)), key=len)
    return len(main) / "".join(main).count("HMMA")
