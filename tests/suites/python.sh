# shellcheck shell=bash disable=SC2154 # tests/run sets the variables.
# The Python package: pip builds it from the checkout into an environment of its own, where tests/python runs.

venv=$target/python
[ -x "$venv/bin/pip" ] || passes python3 -m venv "$venv"
# From a folder, pip builds and installs again even if the version is the same.
passes env CARGO_TARGET_DIR="$target" "$venv/bin/pip" install --quiet --no-compile '.[test]'
prints '[0-9]+ passed' "$venv/bin/pytest" --quiet --tb=short
