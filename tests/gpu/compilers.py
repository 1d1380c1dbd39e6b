"""Compiles an OpenCL program as each maker's driver would, and reads off what it costs."""

import re
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from toolchains import IGC, LIBRARIES, NVIDIA, ROCM, TARGET, Command, ToolError, on_rusticl, run


@dataclass(frozen=True)
class Compiled:
    registers: int
    # Arrays in memory and spilled registers together.
    private_bytes: int
    listing: str


def number(pattern: str, report: str) -> int:
    """The last match. A report without one has changed its format, and must not pass for a 0."""
    found = re.findall(pattern, report)
    if not found:
        raise ToolError(f"no {pattern!r} in: {report[-2000:]}")
    return int(found[-1])


def ptx_of(chip: str, file: Path, options: list[str]) -> str:
    front_end = Path(__file__).with_name("nvidia_ptx.py"), next(NVIDIA.root().glob("usr/**/libnvidia-nvvm.so.*.*"))
    flags = " ".join(["-nv-m64", "-cl-nv-cstd=CL1.2", "-cl-nv-arch", chip, *options])
    return run([sys.executable, *front_end, file, flags])


def nvidia(chip: str, file: Path, options: list[str], work: Path) -> Compiled:
    root, ptx, cubin = NVIDIA.root(), work / "kernel.ptx", work / "kernel.cubin"
    ptx.write_text(ptx_of(chip, file, options))
    report = run([next(root.glob("cuda/**/bin/ptxas")), "--verbose", "-arch", chip, ptx, "-o", cubin])
    listing = run([next(root.glob("cuda/**/bin/nvdisasm")), "--print-code", cubin])
    stack = max(
        number(r"(\d+) bytes stack frame", report), *map(int, re.findall(r"(\d+) bytes (?:stack|spill)", report))
    )
    return Compiled(number(r"Used (\d+) registers", report), stack, listing)


def rocm(chip: str, file: Path, options: list[str], work: Path) -> Compiled:
    root = ROCM.root()
    llvm = root / "usr/lib/llvm-19"
    clang: Command = [llvm / "bin/clang", "-x", "cl", "-cl-std=CL1.2", "-O3", "-S", "-o", work / "kernel.s"]
    target = ["-target", "amdgcn-amd-amdhsa", f"-mcpu={chip}", f"--rocm-device-lib-path={root}/rocm/lib/amdgcn/bitcode"]
    run([*clang, *target, *options, file], LD_LIBRARY_PATH=f"{root / LIBRARIES}:{llvm}/lib")
    listing = (work / "kernel.s").read_text()
    # Accumulation registers come out of the same file as the others.
    registers = number(r"; (?:Total)?NumVgprs: (\d+)", listing)
    return Compiled(registers, number(r"; ScratchSize: (\d+)", listing), listing)


def radeonsi(version: str, chip: str, file: Path, options: list[str], work: Path) -> Compiled:
    """The real driver, on a stand-in for the kernel's part that accepts everything and runs nothing."""
    settings = {
        "LD_PRELOAD": f"/{LIBRARIES}/libamdgpu_noop_drm_shim.so",
        "AMDGPU_GPU_ID": chip,
        "AMD_DEBUG": "cs,asm,stats",
        "MESA_SHADER_CACHE_DISABLE": "true",
    }
    report = run(
        on_rusticl(version, "radeonsi", [TARGET / "programs/gpu-compile", file, " ".join(options)], **settings)
    )
    # A more general variant comes first. The last is the one that ordinary launches use.
    listing = report.rpartition("SHADER KEY")[2]
    private = max(number(r"Private bytes: (\d+)", listing), 4 * number(r"\nSpilled VGPRs: (\d+)", listing))
    return Compiled(number(r"\nVGPRS: (\d+)", listing), private or number(r"Scratch: (\d+) bytes", listing), listing)


def intel(version: str, chip: str, file: Path, options: list[str], work: Path) -> Compiled:
    toolchain = IGC[version]
    ocloc = f"/usr/bin/{next(toolchain.root().glob('usr/bin/ocloc*')).name}"
    build: Command = ["-file", file, "-options", " ".join(options), "--format", "zebin"]
    if version == "igc1":
        # Its driver offers this extension on dg2, but its offline compiler has to be told.
        build += ["-internal_options", "-Dcl_intel_subgroup_matrix_multiply_accumulate"]
    output: Command = ["-out_dir", work, "-output", "kernel", "-output_no_suffix"]
    run(toolchain.jailed([ocloc, "compile", "-device", chip, *build, *output]))
    binary = next(path for path in work.glob("kernel*") if path.suffix in ("", ".bin"))
    # The binary describes its kernels in YAML. That serves as the listing, since IGC 1 cannot disassemble it.
    contents = binary.read_bytes()
    info = contents[contents.index(b"---\nversion:") :].partition(b"\n...")[0].decode()
    # Private memory and spills are listed only where there are some.
    buffers = info.partition("per_thread_memory_buffers:")[2]
    sizes = re.findall(r"(?:spill|private)_size: +(\d+)", info) + re.findall(r"^ +size: +(\d+)", buffers, re.MULTILINE)
    return Compiled(number(r"grf_count: +(\d+)", info), max(map(int, sizes), default=0), info)


@dataclass(frozen=True)
class Compiler:
    maker: str
    compile: Callable[[str, Path, list[str], Path], Compiled]


COMPILERS = {
    "nvidia": Compiler("nv", nvidia),
    "rocm": Compiler("amd", rocm),
    "mesa25": Compiler("amd", partial(radeonsi, "mesa25")),
    "mesa26": Compiler("amd", partial(radeonsi, "mesa26")),
    "igc1": Compiler("intel", partial(intel, "igc1")),
    "igc2": Compiler("intel", partial(intel, "igc2")),
}


def compile_for(target: str, file: Path, options: list[str]) -> Compiled:
    """`target` is a compiler and a chip, such as nvidia:sm_86. Options for other makers' drivers are left out."""
    name, chip = target.split(":")
    compiler = COMPILERS[name]
    foreign = tuple(f"-cl-{other.maker}-" for other in COMPILERS.values() if other.maker != compiler.maker)
    with tempfile.TemporaryDirectory() as work:
        return compiler.compile(
            chip, file, [option for option in options if not option.startswith(foreign)], Path(work)
        )
