# shellcheck shell=bash disable=SC2154 # tests/run sets the variables.
# On PoCL: lifetime, a failing or worse driver, extreme arguments, the cache of programs, and the examples.

export HALFCL_DEVICE='portable COMPUTING'
layer=OPENCL_DYLIB_PATH=$bin/layer.so

# Shows that the trap tests would notice: 136 is death by SIGFPE.
prints '^136$' bash -c "exec 2>/dev/null; $bin/test-traps control; echo \$?"

passes "$bin/test-lifetime"
passes env POCL_DEVICES='pthread pthread' "$bin/test-queues" two-devices
passes env "$layer" HALFCL_CACHE_DIR= "$bin/test-driver" failures
passes env "$layer" "$bin/test-driver" frugality
passes env "$layer" "$bin/test-memory"

# A GPU beside the processor is taken for what it can do, whatever its profile is called.
beside=(env POCL_DEVICES='pthread pthread' OPENCL_DYLIB_PATH="$bin/devices.so")
prints '^halfcl [0-9.]+ on Pretender .*PoCL.*profile gpu' "${beside[@]}" PRETEND='embedded int64' "$bin/describe"
prints '^halfcl [0-9.]+ on pthread.*profile cpu' "${beside[@]}" PRETEND=c1.1 "$bin/describe"
pocl_alone=(OCL_ICD_VENDORS=/etc/OpenCL/vendors/pocl.icd)
prints ' on pthread' "${beside[@]}" "${pocl_alone[@]}" PRETEND= HALFCL_DEVICE=0:0 "$bin/describe"
prints ' on Pretender' "${beside[@]}" "${pocl_alone[@]}" PRETEND= "$bin/test-create"
refuses '0:1 Pretender .*, which lacks OpenCL C 1.2$' "${beside[@]}" "${pocl_alone[@]}" PRETEND=c1.1 HALFCL_DEVICE=0:1 "$bin/describe"
for lack in 'embedded=64-bit integers' 'c1.1=OpenCL C 1.2' 'truncating=rounding to nearest' 'finite=infinities and NaN' \
    'big-endian=little-endian memory' 'linker-only=a compiler'; do
    refuses "create: the queue is on Pretender .*, which lacks ${lack#*=}\$" "${beside[@]}" PRETEND="${lack%=*}" "$bin/test-create"
done

robustness() {
    passes env "$layer" "$bin/test-driver" warm-up
    passes "$bin/test-extremes" 400
    passes env "$layer" HALFCL_CACHE_DIR= LAYER_TRUNCATES=1 LAYER_OPTIONS=-cl-denorms-are-zero LAYER_GROUP=32 "$bin/test-hashes"
}
in_both_profiles robustness
prints ', 1 in integers' env "$layer" HALFCL_CACHE_DIR= LAYER_TRUNCATES=1 "$bin/test-driver" axpy

check_examples env
prints '^x \. \(2 x \+ y\) = 5$' "$bin/with_opencl_hpp"

# The driver's own leaks are not halfcl's. The layer has counted halfcl's references to its objects.
printf 'leak:%s\n' libpocl libLLVM libclang libOpenCL libhwloc ld-linux >"$temp/driver-leaks"
for example in own_queue training_step two_layers histogram; do
    cc -fsanitize=address -Iinclude "examples/$example.c" -o "$temp/$example" "$bin/libhalfcl.so.0" -Wl,-rpath,"$bin" -lOpenCL
    passes env LSAN_OPTIONS="suppressions=$temp/driver-leaks" "$temp/$example"
done
