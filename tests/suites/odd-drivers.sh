# shellcheck shell=bash disable=SC2154 # tests/run sets the variables.
# PoCL, made by the layer to look like devices of other sizes and drivers with other faults.

export HALFCL_DEVICE='portable COMPUTING' OPENCL_DYLIB_PATH=$bin/layer.so HALFCL_CACHE_DIR=

launches() { passes env LAYER_HOLLOW=1 LAYER_UNITS="$1" "$bin/test-launches" "$2"; }
HALFCL_PROFILE=gpu launches 132 occupancy
HALFCL_PROFILE=gpu launches 2 limits
sizes() {
    launches 256 scratch
    launches 2 warm-up
    launches 132 warm-up
}
in_both_profiles sizes

# Each fault is a new build of every kernel, so each runs the families of hashes that it could change.
faults() {
    passes env LAYER_OPTIONS=-cl-denorms-are-zero "$bin/test-driver" flushed
    passes env LAYER_FMA=unfused "$bin/test-hashes" 'level 1' reductions maths powers
    passes env LAYER_FMA=zero "$bin/test-hashes" 'signed zeros'
    passes env LAYER_LOSES_ZERO=1 "$bin/test-hashes" 'signed zeros'
    passes env LAYER_BREAKS_PROBE=1 "$bin/test-hashes" 'level 1' reductions
}
in_both_profiles faults
passes env HALFCL_PROFILE=gpu LAYER_BUILDS_UP_TO=32 "$bin/test-hashes" 'level 1' reductions
