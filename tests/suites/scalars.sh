# shellcheck shell=bash disable=SC2154 # tests/run sets the variables.
# The headers refuse a cl_half for a float and a float for a cl_half, and nothing else, in each compiler and language.

for compiler in 'gcc -std=c11' 'gcc -std=gnu99' 'g++ -std=c++11' 'clang-14 -std=c11' 'clang-14 -std=gnu99' 'clang++-14 -std=c++17'; do
    read -ra compile <<<"$compiler -Iinclude -x $([[ $compiler = *++* ]] && echo c++ || echo c) tests/scalars.c"
    passes "${compile[@]}" -O2 -Wall -Wextra -Werror -pedantic -o "$temp/scalars" -x none "$bin/libhalfcl.so.0" -Wl,-rpath,"$bin"
    passes "$temp/scalars"
    for mistake in 1 2 3 4; do
        refuses 'error.*pass.halfcl_to_float.of.it|note: expected .*pass_halfcl_to_float_of_it' "${compile[@]}" -fsyntax-only -w -DMISTAKE=$mistake
    done
    for mistake in 5 6 7 8; do
        refuses 'error.*pass.halfcl_from_float.of.it|note: expected .*pass_halfcl_from_float_of_it' "${compile[@]}" -fsyntax-only -w -DMISTAKE=$mistake
    done
done
