# shellcheck shell=bash disable=SC2154 # tests/run sets the variables.
# Compiled programs on disk. A cold run builds two sources: the probe of the driver's conversions, and axpy.

export OPENCL_DYLIB_PATH=$bin/layer.so HALFCL_CACHE_DIR=$temp/programs/halfcl
axpy=("$bin/test-driver" axpy)
prints 'from 2 sources, 0 in integers' "${axpy[@]}"
result=${output%% *}
builds() { prints "^$result from $1 sources" "${@:2}" "${axpy[@]}"; }

builds 0
[ -z "$(find "$temp/programs" -perm /077)" ] || fail "others can reach the cache"

for entry in "$HALFCL_CACHE_DIR"/*; do printf 'damage' | dd of="$entry" bs=1 seek=16 conv=notrunc status=none; done
builds 2
builds 0
truncate -s 10 "$HALFCL_CACHE_DIR"/*
builds 2
# Other options are another entry.
builds 2 env HALFCL_PROFILE=gpu

# Nothing is kept, or nothing can be.
builds 2 env HALFCL_CACHE_DIR=
builds 2 env HALFCL_CACHE_DIR=/proc/halfcl
[ ! -e "$XDG_CACHE_HOME/halfcl" ] || fail "an empty HALFCL_CACHE_DIR kept something"
builds 2 env -u HALFCL_CACHE_DIR
builds 0 env HALFCL_CACHE_DIR="$XDG_CACHE_HOME/halfcl"
# shellcheck disable=SC2088 # The tilde is for halfcl to expand.
builds 0 env HOME="$XDG_CACHE_HOME" HALFCL_CACHE_DIR='~/halfcl'

rm -r "$HALFCL_CACHE_DIR"
racers=()
for _ in 1 2 3 4 5 6; do
    builds . &
    racers+=($!)
done
for racer in "${racers[@]}"; do wait "$racer"; done
builds 0
[ "$(find "$HALFCL_CACHE_DIR" -type f | wc -l)" = 2 ] || fail "the race left other files behind"
