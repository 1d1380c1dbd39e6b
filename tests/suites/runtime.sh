# shellcheck shell=bash disable=SC2154 # tests/run sets the variables.
# What differs between the CPU runtimes: the bits, floating-point traps, queues and threads.

behaviour() {
    passes "$bin/test-hashes"
    passes "$bin/test-traps" early
    passes "$bin/test-queues"
}
in_both_profiles behaviour
passes "$bin/test-traps" late
passes "$bin/test-traps" states
passes "$bin/test-threads"
passes "$bin/test-threads" transfers
passes "$bin/test-unload"
prints 'tanh is -1 0 1 and sigmoid is 0 0.5 1' "$bin/activations"
