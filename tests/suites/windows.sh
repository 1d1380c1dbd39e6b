# shellcheck shell=bash disable=SC2154 # tests/run sets the variables.
# Builds and installs for Windows with MinGW, and runs under Wine.

source tests/systems/common.sh
triple=x86_64-pc-windows-gnu tools=x86_64-w64-mingw32
build_rusts_library_too
# Rust's start-up objects come with its standard library, and cargo does not build them.
startup=$CARGO_TARGET_DIR/windows-startup
mkdir -p "$startup"
for name in rsbegin rsend; do
    passes rustc --target $triple --emit obj -o "$startup/$name.o" \
        "$(rustc --print sysroot)/lib/rustlib/src/rust/library/rtstartup/$name.rs"
done
export CARGO_TARGET_X86_64_PC_WINDOWS_GNU_RUSTFLAGS=-Lnative=$startup

system=(-DCMAKE_SYSTEM_NAME=Windows -DCMAKE_SYSTEM_PROCESSOR=AMD64 "-DCMAKE_C_COMPILER=$tools-gcc")
install_with "${system[@]}"
installed_libraries_are bin/halfcl.dll bin/halfcl_clblast.dll lib/libhalfcl.a lib/libhalfcl.dll.a \
    lib/libhalfcl_clblast.dll.a
lists <(halfcl_names) dll_exports "$prefix/bin/halfcl.dll"
lists <(clblast_c_names) dll_exports "$prefix/bin/halfcl_clblast.dll"

use_wine
flags=("$prefix/lib/libhalfcl.dll.a" "${mingw_flags[@]}")
for example in examples/*.c examples/gpt2/gpt2.c; do
    passes $tools-gcc -std=gnu99 "$example" "${flags[@]}" -o "$bin/$(basename "$example" .c).exe"
done
passes $tools-g++ -std=c++11 examples/with_opencl_hpp.cpp "${flags[@]}" -o "$bin/with_opencl_hpp.exe"
for name in hashes queues threads; do
    passes $tools-gcc -std=c11 "tests/c/$name.c" tests/c/routines.c "${flags[@]}" -o "$bin/test-$name.exe"
done
for compiler in 'gcc -std=c11 -x c' 'g++ -std=c++11 -x c++'; do
    read -ra compile <<<"$tools-$compiler -fsyntax-only -I$prefix/include -include windows.h tests/scalars.c"
    passes "${compile[@]}" -Wall -Wextra -Werror
    refuses 'pass.halfcl_to_float.of.it' "${compile[@]}" -DMISTAKE=1
done

user=$temp/windows-user
mkdir "$user"
cp tests/install/* examples/{own_queue.c,check.h} "$user"
passes cmake -S "$user" -B "$user/build" "${system[@]}" -DCMAKE_CXX_COMPILER=$tools-g++ -DCMAKE_PREFIX_PATH="$prefix" \
    -DOpenCL_LIBRARY="$opencl" -DOpenCL_INCLUDE_DIR="$prefix/include" -DCLBLAST="$bin/clblast.dll" \
    -DCMAKE_EXE_LINKER_FLAGS=-static -DCMAKE_RUNTIME_OUTPUT_DIRECTORY="$bin"
passes cmake --build "$user/build"
lists <(echo plugin_convert) dll_exports "$bin/libplugin.dll"

prints "^$version" on-wine "$bin/static"
prints 'largest at index 3' on-wine "$bin/shared"
prints 'Half gives 4.5, and float status -1017' on-wine "$bin/stand_in"
grep -q 'CLBlast clears its cache' <<<"$output" || fail "ClearCache did not reach CLBlast"

cache=$WINEPREFIX/drive_c/users/$(id -un)/AppData/Local/halfcl
rm -rf "$cache"
passes env -u HALFCL_CACHE_DIR on-wine "$bin/shared"
entries=$(stat -c '%i %n' "$cache"/halfcl-program-*) || fail "nothing is kept in the local application data"
touch -d 2001-01-01 "$cache"/*
passes env -u HALFCL_CACHE_DIR on-wine "$bin/shared"
[ "$(stat -c '%i %n' "$cache"/*)" = "$entries" ] || fail "the second run compiled again"
[ -z "$(find "$cache" -type f -mtime +1)" ] || fail "the second run did not mark the entries as used"

prints '^saturate 1.00098 -2048 0 65504' on-wine "$bin/convert"
prints 'tanh is -1 0 1 and sigmoid is 0 0.5 1' on-wine "$bin/activations"
prints '^x \. \(2 x \+ y\) = 5' on-wine "$bin/with_opencl_hpp"
check_examples on-wine
passes on-wine "$bin/test-hashes"
passes on-wine "$bin/test-queues"
passes on-wine "$bin/test-threads"
passes on-wine "$bin/test-threads" transfers
