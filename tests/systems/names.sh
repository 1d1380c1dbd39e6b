# shellcheck shell=bash
# Comparing the names that a library exports with those that it should.

halfcl_names() { grep -oE '\bhalfcl_[a-z0-9_]+\(' tests/abi.txt | tr -d '('; }
clblast_c_names() { grep ^CLBlast clblast/exports.txt; }

elf_exports() { nm --dynamic --defined-only --format=just-symbols "$1"; }
dll_exports() { llvm-readobj-14 --coff-exports "$1" | sed -n 's/^ *Name: \(..*\)/\1/p'; }

# The lines that a command prints have to be those of a file, in any order.
lists() {
    diff <(sort "$1") <("${@:2}" | sort) || fail "${*:2} lists other names"
    echo "ok, the right names: ${*:2}"
}
