# shellcheck shell=bash disable=SC2154 # tests/run sets the variables.
# Compiles every `gpu` kernel for NVPTX and AMDGCN, and reads the output: 16-byte global loads and stores, no private
# memory or spills, and no double arithmetic.

passes env HALFCL_PROFILE=gpu HALFCL_CACHE_DIR= LAYER_DUMP="$temp" OPENCL_DYLIB_PATH="$bin/layer.so" \
    scripts/with intel "$bin/test-driver" warm-up

inspect() {
    local options kernel
    read -ra options < <(sed -n '1s|^// -w ||p' "$1")
    local clang=(clang-14 -x cl -cl-std=CL1.2 -O3 -Werror -S "${options[@]}" -cl-no-stdinc -Xclang -finclude-default-header "$1"
        -Wno-linker-warnings -Xclang -mlink-builtin-bitcode -Xclang)
    "${clang[@]}" /usr/lib/clc/nvptx64--nvidiacl.bc -target nvptx64--nvidiacl -march=sm_70 -o "$1.ptx" || return
    "${clang[@]}" /usr/lib/clc/gfx900-amdgcn-mesa-mesa3d.bc -target amdgcn-mesa-mesa3d -mcpu=gfx900 -nogpulib -o "$1.gcn" || return
    kernel="$(grep -oP '\.entry \K\w+' "$1.ptx") ${options[*]:3}"
    echo "$(awk '/; NumVgprs:/ { print $3 }' "$1.gcn") registers: $kernel"

    local faults=()
    ! grep -qE '[._]f64' "$1.ptx" "$1.gcn" || faults+=("has double arithmetic")
    ! grep -q __local_depot "$1.ptx" || faults+=("has private memory on NVPTX")
    grep -q '; ScratchSize: 0$' "$1.gcn" || faults+=("has private memory or spills on AMDGCN")
    # Substitution works element by element, and a reduction stores one number.
    if [[ ! $kernel =~ ^(nothing|probe|substitute)|OP_FILL|OP_RANDOM ]]; then
        grep -qE 'ld.global(.nc)?.(v4.[ubf]32|v2.[ub]64)' "$1.ptx" && grep -q global_load_dwordx4 "$1.gcn" || faults+=("has no 16-byte load")
    fi
    if [[ ! $kernel =~ ^(nothing|probe|substitute|sum|extreme) ]]; then
        grep -qE 'st.global.(v4.[ubf]32|v2.[ub]64)' "$1.ptx" && grep -q global_store_dwordx4 "$1.gcn" || faults+=("has no 16-byte store")
    fi
    for fault in "${faults[@]}"; do echo "FAILED: $kernel $fault"; done
    [ ${#faults[@]} = 0 ]
}
export -f inspect
# shellcheck disable=SC2016 # The inner shell expands it.
find "$temp" -name '*.cl' -print0 | sort -z | xargs -0 -P2 -n1 bash -c 'inspect "$0"' || fail "see above"
