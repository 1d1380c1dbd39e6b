# shellcheck shell=bash disable=SC2154 # tests/run sets the variables.
# Both crates build from their packages alone, and a user's build leaves cbindgen out.

passes cargo tree --locked --workspace --edges normal,build
if grep cbindgen <<<"$output"; then fail "a user's build needs cbindgen"; fi
# Unoptimised, since only whether it builds matters.
passes env CARGO_PROFILE_DEV_OPT_LEVEL=0 cargo package --locked --workspace --allow-dirty --target-dir "$target/crates"
