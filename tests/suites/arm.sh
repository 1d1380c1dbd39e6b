# shellcheck shell=bash disable=SC2154 # tests/run sets the variables.
# Builds for aarch64, and runs host conversion under emulation.

source tests/systems/common.sh
export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=aarch64-linux-gnu-gcc
export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUNNER='qemu-aarch64 -cpu cortex-a72 -L /usr/aarch64-linux-gnu'
prints 'aarch64_converts_with_neon \.\.\. ok' cargo test --locked --target aarch64-unknown-linux-gnu --test conversion
