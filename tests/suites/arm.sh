# shellcheck shell=bash disable=SC2154 # tests/run sets the variables.
# Builds for aarch64 with the oldest supported Rust, and runs host conversion under emulation.

export CARGO_TARGET_DIR=$target/arm CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=aarch64-linux-gnu-gcc
export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUNNER='qemu-aarch64 -L /usr/aarch64-linux-gnu'
prints "^rustc $(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)" scripts/with rust-cross rustc --version
passes scripts/with rust-cross cargo build --locked --target aarch64-unknown-linux-gnu
prints 'test result: ok. [1-9]' scripts/with rust-cross cargo test --locked --target aarch64-unknown-linux-gnu --test conversion
