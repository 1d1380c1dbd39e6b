"""GPU drivers and compilers from Debian, unpacked into the user's cache at their first use. Nothing is installed."""

import fcntl
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[2]
TARGET = Path(os.environ.get("CARGO_TARGET_DIR", REPOSITORY / "target")).resolve()
CACHE = Path(os.environ.get("HALFCL_GPU_TOOLS", Path.home() / ".cache/halfcl-gpu"))
LIBRARIES = "usr/lib/x86_64-linux-gnu"

Command = list[str | Path]


class ToolError(Exception):
    """A command failed. The message ends with what it printed."""


def run(command: Command, **environment: str) -> str:
    """Runs a command, and gives all that it printed."""
    done = subprocess.run(
        command, env=os.environ | environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, errors="replace"
    )
    if done.returncode != 0:
        raise ToolError(f"status {done.returncode}: {done.stdout[-2000:].strip()}")
    return done.stdout


def debian_mirror() -> str:
    uris = run(["apt-get", "indextargets", "--no-release-info", "--format", "$(REPO_URI)"]).split()
    for uri in uris:
        if uri.rstrip("/").endswith("/debian"):
            return uri
    raise ToolError("apt knows no Debian mirror: this needs Debian 12")


@dataclass(frozen=True)
class Toolchain:
    name: str
    suite: str
    packages: str
    # Whether it runs under a root of its own, and so needs every library that it uses, not only those missing here.
    is_jailed: bool = True
    complete: Callable[[Path], None] = lambda _: None

    def root(self) -> Path:
        """The folder that holds it."""
        root = CACHE / self.name
        if root.exists():
            return root
        CACHE.mkdir(parents=True, exist_ok=True)
        with open(CACHE / f"{self.name}.lock", "w") as lock, tempfile.TemporaryDirectory(dir=CACHE) as work:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not root.exists():
                print(f"Fetching from Debian {self.suite}: {self.packages}", file=sys.stderr, flush=True)
                unpacked = Path(work, "root")
                for package in self.download(Path(work)):
                    run(["dpkg", "--extract", package, unpacked])
                self.complete(unpacked)
                # Last, so that an interrupted fetch leaves nothing that looks finished.
                unpacked.rename(root)
        return root

    def download(self, work: Path) -> list[Path]:
        """Runs apt with all of its state in `work`."""
        for folder in ("lists/partial", "archives/partial", "empty"):
            (work / folder).mkdir(parents=True)
        keyring = "/usr/share/keyrings/debian-archive-keyring.gpg"
        (work / "sources.list").write_text(f"deb [signed-by={keyring}] {debian_mirror()} {self.suite} main non-free\n")
        (work / "status").touch()
        settings = {
            "Dir::Etc::SourceList": work / "sources.list",
            "Dir::Etc::SourceParts": work / "empty",
            "Dir::State::Lists": work / "lists",
            "Dir::State::Status": work / "status" if self.is_jailed else "/var/lib/dpkg/status",
            "Dir::Cache": work,
            "APT::Sandbox::User": "root",
            "Debug::NoLocking": "1",
        }
        apt: Command = ["apt-get", "-qq", *(f"-o{name}={value}" for name, value in settings.items())]
        run([*apt, "update"])
        run([*apt, "install", "--download-only", "--reinstall", "--no-install-recommends", *self.packages.split()])
        return sorted(work.glob("archives/*.deb"))

    def jailed(self, command: Command, **environment: str) -> Command:
        """Wraps a command to run under this root, where it also sees the user's folders."""
        root = self.root()
        for merged in ("bin", "lib", "lib64"):
            if not (root / merged).exists():
                (root / merged).symlink_to(f"usr/{merged}")
        folders = [Path.home(), Path.cwd(), REPOSITORY, TARGET, Path(tempfile.gettempdir())]
        shared = {"dev", "proc", "sys", "tmp"} | {folder.parts[1] for folder in folders if len(folder.parts) > 1}
        mounts = [f'mkdir -p "$0/{top}" && mount --rbind "/{top}" "$0/{top}"' for top in sorted(shared)]
        script = " && ".join([*mounts, 'exec /usr/sbin/chroot "$0" /usr/bin/env --chdir="$PWD" "$@"'])
        as_root = [] if os.geteuid() == 0 else ["--map-root-user"]
        settings = [f"{name}={value}" for name, value in environment.items()]
        return ["unshare", "--mount", *as_root, "sh", "-c", script, root, *settings, *command]


def borrow_libclc(root: Path) -> None:
    """With the libclc of Debian unstable, no kernel that calls fma links."""
    for library in MESA["mesa25"].root().glob("usr/lib/clc/spirv*.spv"):
        shutil.copy(library, root / "usr/lib/clc")


def add_assembler(root: Path) -> None:
    wheels = ["nvidia-cuda-nvcc-cu12==12.9.*", "nvidia-cuda-nvdisasm==13.*"]
    run([sys.executable, "-m", "pip", "install", "--no-deps", "--target", root / "cuda", *wheels])


def add_rocm_libraries(root: Path) -> None:
    package = "rocm-device-libs=6.4.3"
    run(["micromamba", "create", "-y", "--no-deps", "-p", root / "rocm", "-c", "conda-forge", package])


RUSTICL = "mesa-opencl-icd ocl-icd-libopencl1 coreutils"
MESA = {
    "mesa22": Toolchain("mesa22", "bookworm", RUSTICL),
    "mesa25": Toolchain("mesa25", "trixie", f"{RUSTICL} mesa-drm-shim"),
    "mesa26": Toolchain("mesa26", "sid", f"{RUSTICL} mesa-drm-shim intel-ocloc intel-opencl-icd", True, borrow_libclc),
}
# The newest IGC shares Mesa's root, since both come from Debian unstable.
IGC = {"igc1": Toolchain("igc1", "bookworm", "intel-opencl-icd coreutils"), "igc2": MESA["mesa26"]}
NVIDIA = Toolchain("nvidia", "bookworm", "libnvidia-nvvm4", False, add_assembler)
ROCM = Toolchain("clang19", "bookworm", "clang-19", False, add_rocm_libraries)


def on_rusticl(version: str, driver: str, command: Command, **environment: str) -> Command:
    """Wraps a command so that its only OpenCL device is one of Mesa's drivers."""
    vendors = "/etc/OpenCL/vendors/rusticl.icd"
    return MESA[version].jailed(command, OCL_ICD_VENDORS=vendors, RUSTICL_ENABLE=driver, **environment)
