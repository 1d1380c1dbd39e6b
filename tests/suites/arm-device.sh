# shellcheck shell=bash disable=SC2154 # tests/run sets the variables.
# Builds and installs for aarch64 Linux, and runs the hashes under QEMU, on Debian's PoCL for that processor.

source tests/systems/common.sh
install_with -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64 -DCMAKE_C_COMPILER=aarch64-linux-gnu-gcc

echo 'APT::Architecture "arm64"; APT::Architectures { "arm64"; };' >"$temp/apt.conf"
root=$(APT_CONFIG=$temp/apt.conf PYTHONPATH=tests/gpu python3 -B -c 'from toolchains import Toolchain
print(Toolchain("pocl-arm64", "bookworm", "pocl-opencl-icd ocl-icd-libopencl1").root())')

ln -s /usr/include/CL "$prefix/include"
passes aarch64-linux-gnu-gcc -std=c11 -O2 -Wall -Wextra -Werror -I"$prefix/include" tests/c/{hashes,routines}.c \
    -o "$temp/arm-hashes" -L"$prefix/lib" -Wl,-rpath,"$prefix/lib" -lhalfcl \
    "$root/usr/lib/aarch64-linux-gnu/libOpenCL.so.1"

# PoCL links each kernel by running ld, and QEMU leaves a new program to the host.
mkdir "$temp/arm-linker"
gcc_folder=$(dirname "$(aarch64-linux-gnu-gcc -print-libgcc-file-name)")
printf '#!/bin/sh\nexec aarch64-linux-gnu-ld -L%s -L/usr/aarch64-linux-gnu/lib "$@"\n' "$gcc_folder" \
    >"$temp/arm-linker/ld"
chmod +x "$temp/arm-linker/ld"
export COMPILER_PATH=$temp/arm-linker OCL_ICD_VENDORS=$root/etc/OpenCL/vendors HALFCL_CACHE_DIR=
# PoCL finds its files from its library's path, and QEMU's -L does not apply to every call that takes a path.
emulated=(qemu-aarch64 -cpu cortex-a72 -L "$root" -E LD_LIBRARY_PATH="$root/usr/lib/aarch64-linux-gnu")

# One family at a time, since compiling under emulation takes minutes.
for family in casts 'level 1' 'signed zeros' reductions maths powers 'random numbers'; do
    passes "${emulated[@]}" "$temp/arm-hashes" "$family"
done
