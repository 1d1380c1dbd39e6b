# shellcheck shell=bash
# What mesa25.sh runs, on the Mesa of Debian unstable.

# shellcheck source=/dev/null
mesa=mesa26 source tests/suites/mesa25.sh
