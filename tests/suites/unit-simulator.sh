# shellcheck shell=bash disable=SC2154 # tests/run sets the variables.
# The matrix units' kernels on their model under Oclgrind, which reports stray accesses and data races.
# UNITS=all takes every unit, and NVIDIA's asynchronous copies.

export OPENCL_DYLIB_PATH=$bin/layer.so LAYER_MODEL=$PWD/tests/gpu/model.cl HALFCL_PROFILE=gpu HALFCL_CACHE_DIR=
runtime=$(oclgrind printenv LD_PRELOAD)
export OCL_ICD_VENDORS=${runtime%.so}-icd.so OCLGRIND_DATA_RACES=1 OCLGRIND_LOG=$temp/oclgrind.log
export OCLGRIND_NUM_THREADS=1 OCLGRIND_LOCAL_MEM_SIZE=65536

simulated() {
    prints 'Oclgrind.* 1 in use, 0 replaced' env LAYER_CHIP="$1" "$bin/test-units" "$2"
    if [ -s "$OCLGRIND_LOG" ]; then fail "$(head -40 "$OCLGRIND_LOG")"; fi
}

products() {
    passes_tests env LAYER_CHIP="$1" RUST_TEST_THREADS=1 "$tests" matrices::gemm syrk_syr2k each_member_of_a_batch_ convolution::
    if [ -s "$OCLGRIND_LOG" ]; then fail "$(head -40 "$OCLGRIND_LOG")"; fi
}

tests=$(scripts/device-tests)
products gfx1201
if [ "${UNITS:-}" = all ]; then
    for chip in sm_75 gfx1100 gfx942 gfx1030 xe8 xe16; do products "$chip"; done
    simulated sm_86 aligned
fi
