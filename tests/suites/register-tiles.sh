# shellcheck shell=bash disable=SC2154 # tests/run sets the variables.
# The `cpu` kernels as they are laid out for AVX2 and for AVX-512, whichever this processor has. Intel's runtime
# compiles either for any processor.

with_width() {
    passes_tests env OPENCL_DYLIB_PATH="$bin/layer.so" LAYER_OPTIONS="-DNATIVE_WIDTH=$1" HALFCL_PROFILE=cpu \
        cargo test --locked --test device -- matrices batches convolution sums_follow
}
if grep -q avx512f /proc/cpuinfo; then with_width 8; else with_width 16; fi
