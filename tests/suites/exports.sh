# shellcheck shell=bash disable=SC2154 # tests/run sets the variables.
# The library exports the declared functions and nothing else. Every routine that runs on a device is in the C tests'
# list. The benchmark has those too, each of the stand-in's, and the host's conversions.

diff <(grep -oP '^[^(#]*\b\Khalfcl_\w+(?=\()' tests/abi.txt | sort) \
    <(nm -D --defined-only --format=just-symbols "$bin/libhalfcl.so.0" | sort) ||
    fail "the library's exports (>) are not the declared functions (<)"

routines=$(sed -n 's/^halfcl_status halfcl_\([a-z0-9_]*\)(.*wait_list.*/\1/p' tests/abi.txt)
[ -n "$routines" ] || fail "tests/abi.txt has no routines"
tested=$(nm --undefined-only --format=just-symbols "$bin/routines.o")
# On one line, since a call may be broken anywhere.
benchmark=$(cat bench/*.cpp | tr -d ' \n')

for name in $routines; do
    grep -qx "halfcl_$name" <<<"$tested" || fail "tests/c/routines.c lacks halfcl_$name"
    grep -qE "(OURS|BOTH|REDUCTION)\($name," <<<"$benchmark" || fail "the benchmark lacks halfcl_$name"
done

# The other exports of the stand-in enqueue nothing, but for gemm's second name.
stand_in=$(nm -D --defined-only --format=just-symbols "$bin/libhalfcl_clblast.so.0" |
    sed -n '/TempBuffer/d; s/^CLBlast\(i\?H[a-z]\)/\1/p')
[ -n "$stand_in" ] || fail "the stand-in exports no routines"
for name in $stand_in; do
    grep -qE "THEIRS\($name,|BOTH\(${name#H},|REDUCTION\([a-z0-9]+,$name," <<<"$benchmark" ||
        fail "the benchmark lacks CLBlast$name"
done

for name in $(grep -oE 'halfcl_(from|to)_[a-z0-9]+\(' tests/abi.txt | tr -d '('); do
    grep -qw "$name" bench/host.cpp || fail "bench/host.cpp lacks $name"
done
echo "ok: $(wc -w <<<"$routines") routines, and $(wc -w <<<"$stand_in") of the stand-in"
