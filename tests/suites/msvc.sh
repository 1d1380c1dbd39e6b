# shellcheck shell=bash disable=SC2154 # tests/run sets the variables.
# Builds and installs for Windows with MSVC's ABI, by clang-cl and lld-link, and runs the DLLs under Wine. MinGW's
# import libraries and tests/systems/msvc_runtime.c take the place of Microsoft's SDK.

source tests/systems/common.sh
sdk=$CARGO_TARGET_DIR/msvc
mkdir -p "$sdk"
ln -sf "$(command -v clang-14)" "$sdk/clang-cl"
for name in advapi32 cfgmgr32 comdlg32 dbghelp gdi32 kernel32 msimg32 ntdll ole32 oleaut32 opengl32 shell32 user32 \
    userenv uuid winspool ws2_32; do
    ln -sf "/usr/x86_64-w64-mingw32/lib/lib$name.a" "$sdk/$name.lib"
done
ln -sf "$(x86_64-w64-mingw32-gcc -print-libgcc-file-name)" "$sdk/gcc.lib"
for name in oldnames legacy_stdio_definitions; do echo '!<arch>' >"$sdk/$name.lib"; done
passes clang-14 --target=x86_64-pc-windows-msvc -c tests/systems/msvc_runtime.c -o "$temp/runtime.obj"
cp /usr/x86_64-w64-mingw32/lib/libucrtbase.a "$sdk/msvcrt.lib"
passes llvm-ar-14 qs "$sdk/msvcrt.lib" "$temp/runtime.obj"
export LIB=$sdk CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_LINKER=lld-link-14

install_with -DCMAKE_SYSTEM_NAME=Windows -DCMAKE_C_COMPILER="$sdk/clang-cl" -DCMAKE_LINKER="$(command -v lld-link-14)" \
    -DCMAKE_AR="$(command -v llvm-lib-14)" -DCMAKE_RC_COMPILER="$(command -v llvm-rc-14)" \
    -DCMAKE_SHARED_LINKER_FLAGS=/manifest:no -DCMAKE_TRY_COMPILE_TARGET_TYPE=STATIC_LIBRARY
installed_libraries_are bin/halfcl{,_clblast}.dll lib/halfcl{,_static,_clblast}.lib
lists <(halfcl_names) dll_exports "$prefix/bin/halfcl.dll"
lists <(clblast_c_names) dll_exports "$prefix/bin/halfcl_clblast.dll"

use_wine
flags=("$prefix/lib/halfcl.lib" "${mingw_flags[@]}")
passes x86_64-w64-mingw32-gcc tests/install/stand_in.c -Iexamples "$prefix/lib/halfcl_clblast.lib" "$bin/clblast.dll" \
    "${flags[@]}" -o "$bin/stand_in.exe"
prints 'Half gives 4.5, and float status -1017' on-wine "$bin/stand_in"
for name in hashes threads; do
    passes x86_64-w64-mingw32-gcc -std=c11 "tests/c/$name.c" tests/c/routines.c "${flags[@]}" -o "$bin/test-$name.exe"
    passes on-wine "$bin/test-$name"
done
