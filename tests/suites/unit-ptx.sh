# shellcheck shell=bash disable=SC2154 # tests/run sets the variables.
# What NVIDIA's compiler makes of the matrix units' kernels, run by tests/gpu/ptx.py in halfcl's own first-use check.
# UNITS=all runs every variant, and else only those of two products.

export OPENCL_DYLIB_PATH=$bin/layer.so HALFCL_PROFILE=gpu HALFCL_CACHE_DIR='' LAYER_HOLLOW=1 LAYER_UNITS=1
export LAYER_INTERPRETER="/usr/bin/python3 tests/gpu/run_ptx.py"

# A folder for each chip and mode, in which the PTX is kept for the next run.
on() {
    export LAYER_CHIP=$1 LAYER_DUMP=$temp/$1-$2
    mkdir -p "$LAYER_DUMP"
    command=("$bin/test-units" "$2")
}

if [ "${UNITS:-}" = all ]; then
    on sm_90 variants && prints '10 in use, 0 replaced' "${command[@]}"
    on sm_75 variants && prints '7 in use, 0 replaced' "${command[@]}"
fi
on sm_75 unaligned && prints '1 in use, 0 replaced' "${command[@]}"
on sm_86 aligned && prints '1 in use, 0 replaced' "${command[@]}"

# Mistakes have to be found.
prints '0 in use, 1 replaced' env 'PTX_SPOIL=x4\.trans=x4' "${command[@]}"
refuses 'a race' env 'PTX_SPOIL=wait_group 1=wait_group 2' "${command[@]}"
refuses 'a race' env 'PTX_SPOIL=bar\.sync\s+0=' "${command[@]}"
refuses 'bank conflicts' env 'PTX_SPOIL=(ld\.shared\.v4\.f32[^[]*\[)[^]]*(\];)=mul.lo.s32 %at, %tid.x, 32; add.s32 %at, %at, 1024; \1%at\2' \
    "${command[@]}"
