# shellcheck shell=bash disable=SC2154 # tests/run sets the variables.
# Every routine's results on the default device, in both profiles.

passes cargo test --locked --test device --no-run
results() { passes_tests env RUST_TEST_THREADS=1 cargo test --locked --test device; }
in_both_profiles results
