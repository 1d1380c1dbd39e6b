"""Compiles every `gpu` kernel with real GPU compilers, and holds the machine code to its budgets.

Needs `make gpu-programs`. Prints a line for each kernel and target, which ends with the path of the listing if a budget
is broken. Results are kept in target/gpu-code, so only what has changed is compiled again.
"""

import argparse
import hashlib
import json
import os
import re
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from pathlib import Path

from compilers import COMPILERS, Compiled, compile_for
from machine_code import amd_loads_in_flight, instructions_per_hmma, nvidia_loads_in_flight
from toolchains import TARGET, ToolError, run

# One chip of each maker, with toolchains that do not change.
STABLE = ["nvidia:sm_86", "rocm:gfx1100", "igc1:dg2"]
OTHERS = ["nvidia:sm_75", "nvidia:sm_90", "rocm:gfx1030", "rocm:gfx1201", "rocm:gfx942"]
ALL = [*STABLE, *OTHERS, "mesa25:navi31", "mesa26:navi31", "igc2:tgllp", "igc2:dg2", "igc2:bmg"]

# For each target with a matrix unit: the chip that the layer imitates, and what the machine code has to contain.
UNITS = {
    "nvidia:sm_75": ("sm_75", r"HMMA\.1688\.F32"),
    "nvidia:sm_86": ("sm_86", r"HMMA\.16816\.F32"),
    "nvidia:sm_90": ("sm_90", r"HMMA\.16816\.F32"),
    "rocm:gfx1030": ("gfx1030", r"v_dot2c?_f32_f16"),
    "rocm:gfx1100": ("gfx1100", r"v_wmma_f32_16x16x16_f16"),
    "rocm:gfx1201": ("gfx1201", r"v_wmma_f32_16x16x16_f16"),
    "rocm:gfx942": ("gfx942", r"v_mfma_f32_16x16x16_f16"),
    "igc1:dg2": ("xe8", r"has_dpas: +true"),
    "igc2:dg2": ("xe8", r"has_dpas: +true"),
    "igc2:bmg": ("xe16", r"has_dpas: +true"),
}
UNIT_KERNEL = "unit_matmul"
# For the kernels with asynchronous copies.
MOST_PER_HMMA = 2.5

# These are bound by memory, so they need many items resident, each with several loads in flight.
STREAMING = ("map", "sum", "extreme")
MOST_REGISTERS = 64
LOADS_IN_FLIGHT = 4
# Operations that read nothing, and variants that go element by element or read bytes. Any other is held to it.
WITHOUT_WIDE_LOADS = re.compile(r"OP_FILL|OP_RANDOM|X_TYPE=[IU]8|ALIGNED_BUFFERS=0")
WITH_WIDE_LOADS = ("matmul", UNIT_KERNEL, "matvec", "update", "transpose")

VENDORS = {"nv": "0x10de", "amd": "0x1002", "intel": "0x8086"}
LOAD_COUNTERS = {"nv": nvidia_loads_in_flight, "amd": amd_loads_in_flight}
DOUBLE_ARITHMETIC = {"nv": r"\bD(ADD|MUL|FMA|SETP)\b|\.F64\b", "amd": r"\bv_\w+_f64"}
RESULTS = TARGET / "gpu-code"


@dataclass(frozen=True)
class Kernel:
    """A file as the layer saves it: NUMBER-NAME.cl, with the build options in a comment on its first line."""

    file: Path

    @property
    def name(self) -> str:
        return self.file.stem.partition("-")[2]

    @property
    def options(self) -> list[str]:
        with self.file.open() as lines:
            return next(lines).removeprefix("//").split()

    @property
    def words(self) -> list[str]:
        """The text without its comments and layout, which do not change the machine code."""
        return re.sub(r"//.*|/\*(?s:.*?)\*/|\\\n", " ", self.file.read_text()).split()

    def __str__(self) -> str:
        common = re.compile(r"-w$|-D(CPU|BUILTINS|NATIVE_WIDTH|DRIVER_\w+)=")
        return " ".join(
            [self.name, *(option.removeprefix("-D") for option in self.options if not common.match(option))]
        )


def warmed_up(folder: Path, **device: str) -> list[Path]:
    """All that a warm-up builds on a device that the layer imitates."""
    if not folder.exists():
        folder.mkdir()
        programs = TARGET / "programs"
        layer = {"OPENCL_DYLIB_PATH": str(programs / "layer.so"), "LAYER_HOLLOW": "1", "LAYER_DUMP": str(folder)}
        run([programs / "gpu-warm_up"], HALFCL_PROFILE="gpu", HALFCL_CACHE_DIR="", **device, **layer)
    return sorted(folder.iterdir())


def captured(folder: Path, target: str) -> list[Path]:
    """The kernels for any GPU of the target's maker, and those for its matrix unit."""
    maker = COMPILERS[target.partition(":")[0]].maker
    common = warmed_up(folder / maker, LAYER_VENDOR=VENDORS[maker])
    if target not in UNITS:
        return common
    chip = UNITS[target][0]
    for_unit = [file for file in warmed_up(folder / chip, LAYER_CHIP=chip) if Kernel(file).name == UNIT_KERNEL]
    if not for_unit:
        sys.exit(f"No kernel uses the matrix unit of {target}.")
    return common + for_unit


def compile_once(kernel: Kernel, target: str) -> tuple[Compiled, Path]:
    """The result, and where its listing is kept."""
    compilers = Path(__file__).with_name("compilers.py").read_text()
    key = hashlib.sha256(" ".join([*kernel.options, *kernel.words, compilers]).encode()).hexdigest()
    stored = RESULTS / target.replace(":", "-") / f"{kernel.name}-{key[:16]}.json"
    listing = stored.with_suffix(".s")
    if not stored.exists():
        compiled = compile_for(target, kernel.file, kernel.options)
        stored.parent.mkdir(parents=True, exist_ok=True)
        listing.write_text(compiled.listing)
        stored.write_text(json.dumps({name: value for name, value in asdict(compiled).items() if name != "listing"}))
    return Compiled(**json.loads(stored.read_text()), listing=listing.read_text()), listing


def loads_wanted(kernel: Kernel) -> int:
    if WITHOUT_WIDE_LOADS.search(str(kernel)):
        return 0
    return LOADS_IN_FLIGHT if kernel.name in STREAMING else int(kernel.name in WITH_WIDE_LOADS)


def judge(kernel: Kernel, target: str) -> tuple[bool, str]:
    """Whether the kernel is within its budgets, and the line to print."""
    try:
        compiled, listing = compile_once(kernel, target)
    except ToolError as error:
        return False, f"{target:14} {kernel}: FAILED to compile, {error}"
    maker = COMPILERS[target.partition(":")[0]].maker
    # Intel's GPUs have a fixed number of registers, regroup loads across a sub-group, and mostly refuse doubles.
    reads_code = maker != "intel"
    loads = LOAD_COUNTERS[maker](compiled.listing) if reads_code else None
    is_streaming = reads_code and kernel.name in STREAMING
    lacks_unit = kernel.name == UNIT_KERNEL and not re.search(UNITS[target][1], compiled.listing)
    per_hmma = instructions_per_hmma(compiled.listing) if "A_ALONG_K" in str(kernel) and not lacks_unit else 0
    if per_hmma:
        # Its loads go straight to local memory, and are the only ones that it has.
        loads = len(re.findall(r"LDGSTS\S*\.128", compiled.listing))
    broken = {
        "no matrix instruction": lacks_unit,
        f"more than {MOST_PER_HMMA} instructions for each HMMA": per_hmma > MOST_PER_HMMA,
        "private memory or spills": compiled.private_bytes > 0,
        "double arithmetic": reads_code and re.search(DOUBLE_ARITHMETIC[maker], compiled.listing),
        f"more than {MOST_REGISTERS} registers": is_streaming and compiled.registers > MOST_REGISTERS,
        "too few 16-byte loads in flight": loads is not None and loads < loads_wanted(kernel),
    }
    faults = ", ".join(fault for fault, is_broken in broken.items() if is_broken)
    counted = "-" if loads is None else loads
    costs = f"{compiled.registers:3} registers {compiled.private_bytes:5} private {counted:>2} loads"
    costs += f" {per_hmma:.2f} for each HMMA" if per_hmma else ""
    return not faults, f"{target:14} {costs}  {kernel}" + (f": FAILED, {faults} ({listing})" if faults else "")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--all", action="store_true", help=f"choose among {' '.join(ALL)}, not only the first three")
    parser.add_argument("-t", "--targets", default="", help="a regular expression that a target has to contain")
    parser.add_argument("-k", "--kernels", default="", help="the same for a kernel's name and options, as printed")
    parser.add_argument("-j", "--jobs", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("files", nargs="*", type=Path, help="kernels saved by LAYER_DUMP, in place of a warm-up's")
    arguments = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(arguments.jobs) as pool:
        targets = [target for target in (ALL if arguments.all else STABLE) if re.search(arguments.targets, target)]
        files = [(file, target) for target in targets for file in arguments.files or captured(Path(folder), target)]
        jobs = [(Kernel(file.resolve()), target) for file, target in files]
        jobs = [(kernel, target) for kernel, target in jobs if re.search(arguments.kernels, str(kernel))]
        failures = 0
        for is_within, line in pool.map(lambda job: judge(*job), jobs):
            print(line, flush=True)
            failures += not is_within
    if not jobs:
        sys.exit("No kernel and target match.")
    if failures:
        sys.exit(f"{failures} of {len(jobs)} FAILED.")
    print(f"All {len(jobs)} are within their budgets.")


if __name__ == "__main__":
    main()
