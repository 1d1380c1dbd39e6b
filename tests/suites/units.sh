# shellcheck shell=bash disable=SC2154 # tests/run sets the variables.
# The matrix units, with tests/gpu/model.cl in place of their instructions. UNITS=all runs every product test on each.

export OPENCL_DYLIB_PATH=$bin/layer.so LAYER_MODEL=$PWD/tests/gpu/model.cl HALFCL_PROFILE=gpu HALFCL_CACHE_DIR=
tests=$(scripts/device-tests)
every=(matrices::gemm matrices::symm syrk_syr2k trmm_trsm an_infinity batches:: convolution::
    layers::products_of_halves layers::an_activation layers::convolutions_take)
few=(matrices::symm batches::large)
[ "${UNITS:-}" != all ] || few=("${every[@]}")

# With two compute units, the tests' sizes reach the large tile. A variant that fails its check fails the test.
products() {
    prints '(7|10) in use, 0 replaced' env LAYER_CHIP="$1" LAYER_OPTIONS="$2" LAYER_HOLLOW=1 "$bin/test-units" variants
    passes_tests env LAYER_CHIP="$1" LAYER_OPTIONS="$2" LAYER_UNITS=2 RUST_TEST_THREADS=1 "$tests" "${@:3}"
}

nvidia_and_intel() {
    products sm_86 '' "${every[@]}"
    for chip in sm_75 xe8 xe16; do products "$chip" '' "${few[@]}"; done
}
nvidia_and_intel &
products gfx1100 -DADDS_AS_RDNA3 "${few[@]}"
for chip in gfx1201 gfx942 gfx1030; do products "$chip" '' "${few[@]}"; done
prints 'sm_80 .* 1 in use' env LAYER_CHIP=sm_80 LAYER_OPTIONS=-DADDS_AS_A100 LAYER_UNITS=1 "$bin/test-units" long
wait $!
