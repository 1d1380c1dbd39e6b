# shellcheck shell=bash disable=SC2154 # tests/run sets the variables.
# PoCL, made by the layer to look like drivers with other faults and devices of other sizes.

export HALFCL_DEVICE='portable COMPUTING' OPENCL_DYLIB_PATH=$bin/layer.so HALFCL_CACHE_DIR=

faults() {
    passes env LAYER_OPTIONS=-cl-denorms-are-zero "$bin/test-driver" flushed
}
in_both_profiles faults
