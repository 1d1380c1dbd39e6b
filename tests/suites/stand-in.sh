# shellcheck shell=bash disable=SC2154 # tests/run sets the variables.
# The CLBlast stand-in: its exports, its own test, and CLBlast's tests with it preloaded.

stand_in=$bin/libhalfcl_clblast.so.0
symbols() { nm -D --defined-only --format=just-symbols "$1" | LC_ALL=C sort; }
# The half functions of clblast_c.h, the C++ instantiations that return a status and are not tuners, and ClearCache.
taken_over() { symbols "$1" | grep -E '^CLBlasti?H|^_ZN7clblast[0-9]+[A-Z][A-Za-z0-9]*ItEENS_10StatusCodeE|ClearCache' | grep -v Tune; }
diff <(taken_over "$(ldd "$bin/test-stand-in" | awk '/libclblast/ { print $3 }')") <(symbols "$stand_in") ||
    fail "the stand-in does not export exactly the installed CLBlast's half routines"
# CMake's list, which is what taken_over gives for Debian's libclblast1 1.7.0-1.
passes diff clblast/exports.txt <(symbols "$stand_in")
prints 'soname: \[libhalfcl_clblast.so.0\]' readelf -d "$stand_in"
passes "$bin/test-stand-in"
passes env OPENCL_DYLIB_PATH="$bin/devices.so" PRETEND=c1.1 "$bin/test-stand-in" unable-device
prints '^7 10 15 220 with 1 reference$' env LD_PRELOAD="$stand_in" "$bin/test-by-dlopen"

packaged() {
    for routine in "$@"; do
        passes env LD_PRELOAD="$bin/precision-supported.so $stand_in" "clblast_test_x$routine"
        grep -qE '^ +[1-9][0-9]* test\(s\) passed' <<<"$output" || fail "no case of $routine passed: $output"
        if grep -E '[1-9][0-9]* test\(s\) failed' <<<"$output"; then fail "$output"; fi
    done
}
# The packaged amax test fails for CLBlast too; the test above covers the four index routines.
packaged swap scal copy axpy dot nrm2 asum gemv gbmv symv sbmv spmv trmv tbmv tpmv ger syr spr syr2 spr2 &
packaged gemm symm syrk syr2k trmm had omatcopy im2col col2im convgemm axpybatched gemmbatched gemmstridedbatched
wait $!
