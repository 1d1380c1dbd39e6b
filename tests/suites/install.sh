# shellcheck shell=bash disable=SC2154 # tests/run sets the variables.
# A user's programs outside the checkout: against the tarball, with halfcl fetched by CMake, and against an install.

source tests/systems/names.sh
version=$(sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml)
user=$temp/user
mkdir "$user"
cp tests/install/* examples/{own_queue.c,convert.c,check.h} "$user"

# Builds the user's project in a folder, with some options for CMake.
build_with_cmake() {
    passes cmake -S "$user" -B "$@"
    passes cmake --build "$1"
    prints 'largest at index 3' "$1/shared"
    prints "^$version\$" "$1/static"
    prints 'Half gives 4.5, and float status -1017' "$1/stand_in"
    # A static link brings no name of Rust's with it.
    lists <(halfcl_names && echo plugin_convert) elf_exports "$1/libplugin.so"
}

# shellcheck disable=SC2046 # pkg-config's output is meant to be split.
build_against() (
    lists <(halfcl_names) elf_exports "$1/lib/libhalfcl.so"
    lists <(halfcl_names) nm --extern-only --defined-only --format=just-symbols "$1/lib/libhalfcl.a"
    lists clblast/exports.txt elf_exports "$1/lib/libhalfcl_clblast.so"
    prints 'soname: \[libhalfcl.so.0\]' readelf -d "$1/lib/libhalfcl.so"
    build_with_cmake "$(mktemp -d -p "$temp")" -DCMAKE_PREFIX_PATH="$1"

    cd "$user" || exit
    export PKG_CONFIG_PATH=$1/lib/pkgconfig
    prints "^$version\$" pkg-config --modversion halfcl
    cc -std=c99 own_queue.c -o c $(pkg-config --cflags --libs halfcl) -lOpenCL
    c++ -std=c++11 version.cpp -o cpp $(pkg-config --cflags --libs halfcl)
    cc convert.c -o static $(pkg-config --cflags --libs --static halfcl | sed 's/-lhalfcl/-l:libhalfcl.a/')
    cc stand_in.c -o stand_in $(pkg-config --cflags --libs halfcl-clblast clblast halfcl) -lOpenCL
    prints 'is the half 0x34cd' ./static
    export LD_LIBRARY_PATH=$1/lib
    prints 'largest at index 3' ./c
    prints "^$version\$" ./cpp
    prints 'Half gives 4.5' ./stand_in
)

passes make dist
tar -C "$temp" -xf "$target/halfcl-$version-$(uname -m).tar.gz"
mv "$temp/halfcl-$version-$(uname -m)" "$temp/moved"
build_against "$temp/moved"
for page in "$temp"/moved/*.md "$temp"/moved/docs/*.md; do
    while read -r link; do
        [ -e "$(dirname "$page")/$link" ] || fail "the tarball's ${page##*/} links to $link, which it lacks"
    done < <(grep -oP '\]\(\K[^):#]+(?=[)#])' "$page")
done
for crate in 'cl3 .*Apache' 'half .*MIT' 'xxhash-rust .*BSL'; do
    prints "^=+ $crate" cat "$temp/moved/THIRD-PARTY-NOTICES"
done

# Two Rust archives in one program, each with its own standard library.
echo '#[no_mangle] pub extern "C" fn other() { let _ = std::panic::catch_unwind(|| panic!()); }' |
    rustc --crate-type staticlib -o "$temp/libother.a" -
passes cc examples/convert.c -Iinclude -o "$temp/both" -Wl,-u,other "$temp/libother.a" "$temp/moved/lib/libhalfcl.a" -lm
prints 'is the half 0x34cd' "$temp/both"

# The working tree as it is, committed or not.
mkdir "$temp/origin"
tar --exclude=./target --exclude=./.git -cf - . | tar -C "$temp/origin" -xf -
git -C "$temp/origin" init -q -b main
git -C "$temp/origin" add -A
git -C "$temp/origin" -c user.name=test -c user.email=test@invalid -c commit.gpgsign=false commit -qm 'The working tree'

# The three builds of the clone share one folder for cargo, which starts with the dependencies already built.
export CARGO_TARGET_DIR=$temp/cargo
mkdir "$CARGO_TARGET_DIR"
cp -a "$target/release" "$CARGO_TARGET_DIR"
build_with_cmake "$temp/fetching" -DFETCH="file://$temp/origin" -DHALFCL_CARGO_TARGET_DIR="$CARGO_TARGET_DIR"
clone=$temp/fetching/_deps/halfcl-src
build_with_cmake "$temp/including" -DSUBDIRECTORY="$clone" -DHALFCL_CARGO_TARGET_DIR="$CARGO_TARGET_DIR"
passes cmake --install "$temp/including" --prefix "$temp/users-install"
[ -z "$(find "$temp/users-install" -name '*halfcl*')" ] || fail "halfcl added itself to the user's install"

# The slash at the end is what a shell's completion leaves.
staged=(make -C "$clone" DESTDIR="$temp/stage" PREFIX=/opt/halfcl/)
passes "${staged[@]}" install
build_against "$temp/stage/opt/halfcl"
passes "${staged[@]}" uninstall
[ -z "$(find "$temp/stage" ! -type d)" ] || fail "uninstall left files behind"
[ -z "$(git -C "$clone" status --porcelain --ignored)" ] || fail "building wrote into the sources"
