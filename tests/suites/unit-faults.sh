# shellcheck shell=bash disable=SC2154 # tests/run sets the variables.
# What halfcl does with a matrix unit that does not work. test-units requires the right product each time.

export OPENCL_DYLIB_PATH=$bin/layer.so HALFCL_PROFILE=gpu LAYER_CHIP=gfx1201
model=LAYER_MODEL=$PWD/tests/gpu/model.cl

# Takes what describes the unit afterwards, the launches with the last kernel's name, and settings.
product() {
    prints "matrix unit: $1" env "${@:3}" "$bin/test-units" product
    grep -qE "^$2\$" <<<"$output" || fail "no \"$2\" in: $output"
}
in_use='gfx12 .* 1 in use, 0 replaced' replaced='gfx12 .* 0 in use, 1 replaced'
# A first run launches the probe, the check (twice, unless the first fails) and the product.
on_unit='launches, the last of unit_matmul' in_float='launches, the last of matmul'

export HALFCL_CACHE_DIR=$temp/sound
product "$in_use" "4 $on_unit" "$model"
product "$in_use" "1 $on_unit" "$model"
product off "1 $in_float" "$model" HALFCL_MATRIX_UNITS=off
refuses 'HALFCL_MATRIX_UNITS is "no"' env HALFCL_MATRIX_UNITS=no "$bin/test-units" product
product none "2 $in_float" LAYER_CHIP=gfx90a LAYER_CRASHES=1

# No processor's compiler knows the real instruction.
HALFCL_CACHE_DIR=$temp/unbuilt product "$replaced" "2 $in_float"
for fault in SUMS_IN_HALF FLUSHES_SUBNORMALS; do
    export HALFCL_CACHE_DIR=$temp/$fault
    product "$replaced" "3 $in_float" "$model" LAYER_OPTIONS=-D$fault
    product "$replaced" "1 $in_float" "$model" LAYER_CRASHES=1
done
sed 's/^#define C_LAYOUT 16, 32/#define C_LAYOUT 32, 16/' tests/gpu/model.cl >"$temp/other-layout.cl"
HALFCL_CACHE_DIR=$temp/layout product "$replaced" "3 $in_float" LAYER_MODEL="$temp/other-layout.cl"

crashes() {
    local status=0
    LAYER_CRASHES=1 "$bin/test-units" product || status=$?
    [ "$status" = 99 ] || fail "the build did not crash: status $status"
}
export HALFCL_CACHE_DIR=$temp/once
crashes
product "$in_use" "3 $on_unit" "$model"
export HALFCL_CACHE_DIR=$temp/twice
crashes
crashes
product 'none .gfx12 was given up' "1 $in_float" LAYER_CRASHES=1

# Empty kernels fail their checks, but are built all the same.
warm_up() { prints "$2 replaced" env LAYER_CHIP="$1" LAYER_HOLLOW=1 LAYER_UNITS=8 HALFCL_CACHE_DIR= "$bin/test-units" warm-up; }
warm_up sm_90 10
warm_up xe16 7
