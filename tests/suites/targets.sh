# shellcheck shell=bash disable=SC2154 # tests/run sets the variables.
# Both crates pass clippy for Windows with MSVC, macOS and Android, and the headers compile in MSVC's dialect of C.

source tests/systems/common.sh
# On Android, clippy takes a constant thread-local for one that is not.
passes cargo clippy --locked --workspace --target x86_64-pc-windows-msvc --target aarch64-apple-darwin \
    --target x86_64-linux-android -- -D warnings -A clippy::missing_const_for_thread_local

mkdir "$temp/opencl"
ln -s /usr/include/CL "$temp/opencl"
as_msvc=(clang-14 --target=x86_64-pc-windows-msvc -std=c11 -ffreestanding -fsyntax-only -Iinclude
    -isystem "$temp/opencl")
passes "${as_msvc[@]}" -Wall -Wextra -Werror -pedantic tests/scalars.c
refuses pass_halfcl_to_float_of_it "${as_msvc[@]}" -DMISTAKE=1 tests/scalars.c
