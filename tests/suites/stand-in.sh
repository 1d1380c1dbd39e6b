# shellcheck shell=bash disable=SC2154 # tests/run sets the variables.
# The CLBlast stand-in: its exports, its own test, and CLBlast's tests with it preloaded.

stand_in=$bin/libhalfcl_clblast.so.0
symbols() { nm -D --defined-only --format=just-symbols "$1" | sort; }
theirs=$(symbols "$(ldd "$bin/test-stand-in" | awk '/libclblast/ { print $3 }')")
# The half functions of clblast_c.h, and the C++ instantiations that return a status and are not tuners.
diff <(grep -E '^CLBlasti?H(alf)?' <<<"$theirs"
    grep -E '^_ZN7clblast[0-9]+[A-Z][A-Za-z0-9]*ItEENS_10StatusCodeE' <<<"$theirs" | grep -v Tune) <(symbols "$stand_in") ||
    fail "the stand-in does not export exactly CLBlast's half routines"
prints 'soname: \[libhalfcl_clblast.so.0\]' readelf -d "$stand_in"
passes "$bin/test-stand-in"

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
