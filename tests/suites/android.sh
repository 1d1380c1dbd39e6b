# shellcheck shell=bash disable=SC2154 # tests/run sets the variables.
# Builds and installs for Android on aarch64. There is no NDK, so the system's functions stay unbound, and nothing runs.

source tests/systems/common.sh
build_rusts_library_too
ndk=$CARGO_TARGET_DIR/android
mkdir -p "$ndk"
for name in c dl log m unwind; do echo '!<arch>' >"$ndk/lib$name.a"; done
printf '#!/bin/sh\nexec clang-14 -fuse-ld=lld -nostdlib -L"%s" -Qunused-arguments "$@"\n' "$ndk" >"$ndk/clang"
chmod +x "$ndk/clang"

# What the NDK's toolchain file sets.
install_with -DANDROID=TRUE -DCMAKE_SYSTEM_NAME=Android -DCMAKE_SYSTEM_VERSION=1 -DCMAKE_SYSTEM_PROCESSOR=aarch64 \
    -DCMAKE_C_COMPILER="$ndk/clang" -DCMAKE_C_COMPILER_TARGET=aarch64-none-linux-android24 \
    -DCMAKE_LINKER="$(command -v ld.lld-14)" -DCMAKE_OBJCOPY="$(command -v llvm-objcopy-14)" \
    -DCMAKE_AR="$(command -v llvm-ar-14)" -DCMAKE_RANLIB="$(command -v llvm-ranlib-14)" \
    -DCMAKE_TRY_COMPILE_TARGET_TYPE=STATIC_LIBRARY
installed_libraries_are lib/libhalfcl.a lib/libhalfcl{,_clblast}.so

for folder in "$prefix/lib" "$CARGO_TARGET_DIR/aarch64-linux-android/release"; do
    lists <(halfcl_names) elf_exports "$folder/libhalfcl.so"
    lists clblast/exports.txt elf_exports "$folder/libhalfcl_clblast.so"
    for name in libhalfcl libhalfcl_clblast; do
        prints "soname: \[$name.so\]" readelf -d "$folder/$name.so"
        passes grep -qF OPENCL_DYLIB_PATH=libOpenCL.so "$folder/$name.so"
    done
done
