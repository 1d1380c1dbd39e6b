# shellcheck shell=bash disable=SC2154 # tests/run sets the variables.
# Both profiles under Oclgrind, which reports stray accesses, data races and misuse of the API. Any report fails.

passes cargo test --locked --test device --no-run
runtime=$(oclgrind printenv LD_PRELOAD)
simulated() {
    local log=$temp/oclgrind-$HALFCL_PROFILE.log
    local settings=(OCLGRIND_DATA_RACES=1 OCLGRIND_CHECK_API=1 OCLGRIND_NUM_THREADS=1 OCLGRIND_LOG="$log" HALFCL_CACHE_DIR=)
    passes_tests env "${settings[@]}" OPENCL_DYLIB_PATH="$runtime" RUST_TEST_THREADS=1 cargo test --locked --test device
    if [ -s "$log" ] || grep -q 'Oclgrind - ' <<<"$output"; then fail "$(head -40 "$log") $output"; fi
    passes env "${settings[@]}" OPENCL_DYLIB_PATH="$runtime" oclgrind "$bin/test-extremes" 6
    if [ -s "$log" ] || grep -q 'Oclgrind - ' <<<"$output"; then fail "$(head -40 "$log") $output"; fi
}
in_both_profiles simulated
