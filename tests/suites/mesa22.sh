# shellcheck shell=bash disable=SC2154 # tests/run sets the variables.
# Debian 12's Mesa is the first with Rusticl, and unfinished. halfcl has to work on it or say why not, and never crash.

works_or_is_refused() { # A pattern for the right output, then the program
    local status=0
    output=$(timeout 600 scripts/with mesa22 "${@:2}" 2>&1) || status=$?
    if [ "$status" = 0 ] && grep -qE -- "$1" <<<"$output"; then
        echo "ok, works: ${2#"$bin"/}"
    # The line that examples/check.h prints. Finding no driver at all would prove nothing.
    elif [ "$status" = 1 ] && grep -qE '^[a-z/_]+\.[ch]:[0-9]+: .+\. [a-z_0-9]+: .+' <<<"$output" && grep -qiE 'llvmpipe|rusticl|mesa|clBuildProgram' <<<"$output"; then
        echo "ok, refused: $output"
    else
        fail "${*:2} ended with status $status:"$'\n'"$output"
    fi
}
works_or_is_refused 'random numbers' "$bin/test-hashes"
works_or_is_refused 'largest at index 3' "$bin/own_queue"
works_or_is_refused '00 -> 0, 01 -> 1, 10 -> 1, 11 -> 0' "$bin/two_layers"
works_or_is_refused '^$' "$bin/gpu-warm_up"
