# shellcheck shell=bash disable=SC2154 # tests/run sets the variables.
# What needs no device: conversion, the ABI, and how settings and a missing OpenCL are reported.

passes cargo test --locked --lib --test conversion --test abi

for isa in portable neon AVX2 ' avx-512' ''; do
    prints '^saturate 1.00098 -2048 0 65504' env HALFCL_ISA="$isa" "$bin/convert"
done
refuses 'HALFCL_ISA is "sse", but must be one of: portable, neon, avx2, avx512' env HALFCL_ISA=sse "$bin/convert"
prints 'is the half 0x34cd' valgrind -q --error-exitcode=1 --leak-check=full --errors-for-leak-kinds=definite "$bin/convert"
if ldd "$bin/convert" | grep -i opencl; then fail "conversion alone links OpenCL"; fi

# A program that does not link OpenCL itself, where the loader's library is unusable.
cc -Iinclude -x c - -o "$temp/create" -x none "$bin/libhalfcl.so.0" -Wl,-rpath,"$bin" <<'C'
#include <halfcl.h>
#include <stdio.h>
int main(void) {
    halfcl_handle h;
    halfcl_status status = halfcl_create_default(&h);
    printf("%d, %s. %s\n", status, halfcl_status_string(status), halfcl_last_error());
    return status != HALFCL_SUCCESS;
}
C
touch "$temp/libOpenCL.so" "$temp/libOpenCL.so.1"
refuses '^-3013, no OpenCL library. create_default: no OpenCL library' env LD_LIBRARY_PATH="$temp" "$temp/create"
refuses 'create_default: no OpenCL device' env OCL_ICD_VENDORS="$temp" "$bin/activations"
refuses 'HALFCL_DEVICE is "abacus", which matches no usable device; the devices are: .' env HALFCL_DEVICE=abacus "$bin/activations"
refuses 'HALFCL_PROFILE is "fpga", but must be one of: cpu, gpu' env HALFCL_PROFILE=fpga "$bin/activations"

for header in include/halfcl.h include/halfcl_convert.h; do
    passes cc -std=c99 -Wall -Wextra -Werror -pedantic -fsyntax-only -x c "$header"
    passes c++ -std=c++11 -Wall -Wextra -Werror -pedantic -fsyntax-only -x c++ "$header"
done
