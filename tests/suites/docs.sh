# shellcheck shell=bash disable=SC2154 # tests/run sets the variables.
# Every C, OpenCL C and Rust sample in the manual is compiled, and its list of routines and its links are right.

passes_tests cargo test --locked --test manual

awk -v to="$temp" '/^```(c|opencl|rust)$/ { file = to "/sample" ++n "." substr($0, 4); next } /^```/ { file = "" }
    file { print > file }' README.md docs/*.md

for sample in "$temp"/sample*.c; do
    flags=(-std=c99 -Wall -Wextra -Werror -Iinclude)
    if grep -q 'int main' "$sample"; then
        passes cc "${flags[@]}" "$sample" -o "$temp/sample" "$bin/libhalfcl.so.0" -Wl,-rpath,"$bin" -lOpenCL
        prints "^$(sed -n 's|.*/\* prints: \(.*\) \*/|\1|p' "$sample")\$" "$temp/sample"
    else
        passes cc "${flags[@]}" -fsyntax-only -DCL_TARGET_OPENCL_VERSION=120 -include halfcl.h -include clblast_c.h "$sample"
    fi
done
for sample in "$temp"/sample*.opencl; do passes "$bin/test-build" "$(cat "$sample")" >/dev/null; done
# The Rust samples, and those of the library's own kernels, are quotations.
for sample in "$temp"/sample*.rust; do
    while read -r line; do grep -rqF -- "$line" src || fail "src has no line: $line"; done <"$sample"
done
