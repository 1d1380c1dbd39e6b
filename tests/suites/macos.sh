# shellcheck shell=bash disable=SC2154 # tests/run sets the variables.
# Builds and installs for macOS with Apple's linker. There is no SDK, so the system's functions stay unbound, and
# nothing runs.

source tests/systems/common.sh
PATH=$(scripts/with apple-tools printenv PATH)
tools=arm64-apple-darwin20.0.0 sdk=$CARGO_TARGET_DIR/MacOSX11.0.sdk
mkdir -p "$sdk/usr/lib"
for name in System c m iconv; do
    printf '%s\n' '--- !tapi-tbd' 'tbd-version: 4' 'targets: [ arm64-macos ]' \
        'install-name: /usr/lib/libSystem.B.dylib' ... >"$sdk/usr/lib/lib$name.tbd"
done
cat >"$sdk/cc" <<SH
#!/bin/sh
exec clang-14 --target=arm64-apple-macos11 -isysroot "$sdk" --ld-path="$(command -v $tools-ld)" -Qunused-arguments \\
    -mlinker-version=900 -Wl,-undefined,dynamic_lookup "\$@"
SH
# CMake asks this program whether macOS is new enough for rpaths.
printf '#!/bin/sh\necho 11.0\n' >"$sdk/sw_vers"
chmod +x "$sdk/cc" "$sdk/sw_vers"
export SDKROOT=$sdk PATH=$PATH:$sdk

install_with -DCMAKE_SYSTEM_NAME=Darwin -DCMAKE_SYSTEM_VERSION=20.0.0 -DCMAKE_OSX_ARCHITECTURES=arm64 \
    -DCMAKE_C_COMPILER="$sdk/cc" -DCMAKE_AR="$(command -v $tools-ar)" -DCMAKE_RANLIB="$(command -v $tools-ranlib)" \
    -DCMAKE_INSTALL_NAME_TOOL="$(command -v $tools-install_name_tool)"
installed_libraries_are lib/libhalfcl.a lib/libhalfcl{,_clblast}{,.0,."$version"}.dylib

globals() { $tools-nm -gUj "$1" | sed -n 's/^_//p'; }
lists <(halfcl_names) globals "$prefix/lib/libhalfcl.dylib"
lists <(halfcl_names) globals "$prefix/lib/libhalfcl.a"
lists clblast/exports.txt globals "$prefix/lib/libhalfcl_clblast.dylib"
for folder in "$prefix/lib" "$CARGO_TARGET_DIR/aarch64-apple-darwin/release"; do
    for name in libhalfcl libhalfcl_clblast; do
        prints "^@rpath/$name.0.dylib\$" $tools-otool -D "$folder/$name.dylib"
    done
done
