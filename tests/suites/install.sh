# shellcheck shell=bash disable=SC2154 # tests/run sets the variables.
# A user's programs outside the checkout, against the tarball and against an install from a git clone.

version=$(sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml)
user=$temp/user
mkdir "$user"
cp tests/install/* examples/{own_queue.c,convert.c,check.h,from_python.py} "$user"

# shellcheck disable=SC2046 # pkg-config's output is meant to be split.
build_against() (
    cd "$user" || exit
    export PKG_CONFIG_PATH=$1/lib/pkgconfig
    prints "^$version\$" pkg-config --modversion halfcl
    cc -std=c99 own_queue.c -o c $(pkg-config --cflags --libs halfcl) -lOpenCL
    c++ -std=c++11 version.cpp -o cpp $(pkg-config --cflags --libs halfcl)
    cc convert.c -o static $(pkg-config --cflags --libs --static halfcl | sed 's/-lhalfcl/-l:libhalfcl.a/')
    prints 'largest at index 3' env LD_LIBRARY_PATH="$1/lib" ./c
    prints "^$version\$" env LD_LIBRARY_PATH="$1/lib" ./cpp
    prints 'is the half 0x34cd' ./static

    rm -rf build
    passes cmake -S . -B build -DCMAKE_PREFIX_PATH="$1"
    passes cmake --build build
    prints 'largest at index 3' build/shared
    prints "^$version\$" build/static
)

passes make dist
tar -C "$temp" -xf "$target/halfcl-$version-$(uname -m).tar.gz"
mv "$temp/halfcl-$version-$(uname -m)" "$temp/moved"
build_against "$temp/moved"
prints '= \[3.0, 1.599609375, -13.0, 11.0\], largest at 2' env LD_LIBRARY_PATH="$temp/moved/lib" /usr/bin/python3 "$user/from_python.py"
grep -qF 'numpy [3.0, 6.0, 9.0]' <<<"$output" || fail "$output"

# The working tree as it is, committed or not. The clone starts with the dependencies already built.
mkdir "$temp/origin"
tar --exclude=./target --exclude=./.git -cf - . | tar -C "$temp/origin" -xf -
git -C "$temp/origin" init -q
git -C "$temp/origin" add -A
git -C "$temp/origin" -c user.name=test -c user.email=test@invalid -c commit.gpgsign=false commit -qm 'The working tree'
git clone -q "file://$temp/origin" "$temp/clone"
mkdir "$temp/clone/target"
cp -a "$target/release" "$temp/clone/target"
staged=(env -u CARGO_TARGET_DIR make -C "$temp/clone" DESTDIR="$temp/stage" PREFIX=/opt/halfcl)
passes "${staged[@]}" install
prints 'soname: \[libhalfcl.so.0\]' readelf -d "$temp/stage/opt/halfcl/lib/libhalfcl.so"
build_against "$temp/stage/opt/halfcl"
passes "${staged[@]}" uninstall
[ -z "$(find "$temp/stage" ! -type d)" ] || fail "uninstall left files behind"
