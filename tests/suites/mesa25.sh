# shellcheck shell=bash disable=SC2154 # tests/run sets the variables.
# The device tests, the hashes and the examples on a real GPU driver: Mesa's, with llvmpipe as its GPU.

on_mesa=(scripts/with "${mesa:-mesa25}" env MESA_SHADER_CACHE_DIR="$target/test-cache/mesa" HALFCL_PROFILE=gpu)
passes "${on_mesa[@]}" "$bin/test-hashes"
# A thread to a process, since llvmpipe can crash when two queues run one kernel at the same time.
tests=("${on_mesa[@]}" "$(scripts/device-tests)" --test-threads 1)
passes_tests "${tests[@]}" tensor layers &
passes_tests "${tests[@]}" --skip tensor --skip layers
wait $!
passes "${on_mesa[@]}" "$bin/test-queues"
prints 'tanh is -1 0 1 and sigmoid is 0 0.5 1' "${on_mesa[@]}" "$bin/activations"
check_examples "${on_mesa[@]}"
