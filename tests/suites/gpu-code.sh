# shellcheck shell=bash disable=SC2154 # tests/run sets the variables.
# The machine code of every `gpu` kernel for one chip of each maker: see tests/gpu/budgets.py.

passes python3 tests/gpu/test_machine_code.py
python3 tests/gpu/budgets.py >"$temp/budgets" || fail "$(grep -A3 FAILED "$temp/budgets")"
tail -1 "$temp/budgets"
