# shellcheck shell=bash disable=SC2154 # tests/run sets the variables.
# What the suites for other systems share: Rust's cross toolchain, and building and installing with CMake.

source tests/systems/names.sh
PATH=$(scripts/with rust-cross printenv PATH)
# conda-forge has the other systems' libraries only for an older Rust than Cargo.toml asks for.
mkdir -p "$temp/cross"
cat >"$temp/cross/cargo" <<END
#!/bin/bash
exec "$(command -v cargo)" "\$1" --ignore-rust-version "\${@:2}"
END
chmod +x "$temp/cross/cargo"
PATH=$temp/cross:$PATH
export CARGO_TARGET_DIR=$target/systems
# shellcheck disable=SC2034 # For the suites.
version=$(sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml)

# For a target whose standard library conda-forge does not have.
build_rusts_library_too() { export RUSTC_BOOTSTRAP=1 CARGO_UNSTABLE_BUILD_STD=std,panic_unwind; }

# Installs into $prefix, and then moves it, with some options for CMake.
install_with() {
    passes cmake -S . -B "$temp/build-$suite" -DCMAKE_BUILD_TYPE=Release -DCMAKE_INSTALL_PREFIX="$temp/unmoved" \
        -DHALFCL_CARGO_TARGET_DIR="$CARGO_TARGET_DIR" "$@"
    passes cmake --build "$temp/build-$suite"
    passes cmake --install "$temp/build-$suite"
    prefix=$temp/$suite
    mv "$temp/unmoved" "$prefix"
}

# The files under $prefix, but for the headers and descriptions, have to be the arguments.
installed_libraries_are() {
    diff <(printf '%s\n' "$@" | sort) <(cd "$prefix" && find bin lib -maxdepth 1 ! -type d 2>/dev/null | sort) ||
        fail "other libraries are installed"
    passes ls "$prefix"/include/halfcl{,_convert,_device}.h "$prefix"/lib/pkgconfig/halfcl{,-clblast}.pc
}

# Sets up Wine, whose OpenCL.dll leads to PoCL. $mingw_flags builds a program, and `on-wine $bin/NAME` runs NAME.exe.
use_wine() {
    bin=$prefix/bin
    opencl=/usr/lib/x86_64-linux-gnu/wine/x86_64-windows/opencl.dll
    # OpenCL's and CLBlast's headers are the same on every system.
    ln -s /usr/include/CL /usr/include/clblast_c.h "$prefix/include"
    passes x86_64-w64-mingw32-gcc -shared tests/systems/bcryptprimitives.c -o "$bin/bcryptprimitives.dll"
    passes x86_64-w64-mingw32-gcc -shared -I"$prefix/include" tests/systems/clblast.c -o "$bin/clblast.dll"
    # shellcheck disable=SC2034 # For the suites.
    mingw_flags=(-O1 -Wall -Wextra -Werror -pedantic -isystem "$prefix/include" -static "$opencl" -pthread)

    # shellcheck disable=SC2016 # The script expands them.
    printf '#!/bin/bash\nexec wine "$1.exe" "${@:2}"\n' >"$bin/on-wine"
    chmod +x "$bin/on-wine"
    PATH=$bin:$PATH
    export WINEPREFIX=$CARGO_TARGET_DIR/wine WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml='
    export HALFCL_DEVICE='portable computing' HALFCL_CACHE_DIR=Z:$HALFCL_CACHE_DIR
    # Started here, Wine's own processes hold no test's output open.
    mkdir -p "$WINEPREFIX"
    wineserver --persistent >/dev/null 2>&1
    trap 'wineserver --kill && wineserver --wait' EXIT
    wineboot --init >/dev/null 2>&1
}
