#!/bin/sh
# For `make installcheck`: examples/embed.c builds against the installed library with pkg-config
# alone, both shared and static, and runs with no arguments and no files.
# shellcheck disable=SC2046 # pkg-config prints several words
set -eu
example=$(readlink -f "$(dirname "$0")/../examples/embed.c")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
libdir=$(pkg-config --variable=libdir warpsim)

$CC -std=c99 -Wall -Wpedantic -Werror "$example" $(pkg-config --cflags --libs warpsim) -o shared
LD_LIBRARY_PATH=$libdir ./shared >shared.txt
grep -q '^  256 threads: [0-9.]* us' shared.txt
grep -q '^ 2048 threads: illegal' shared.txt

if [ -f "$libdir/libwarpsim.a" ]; then
    $CC "$example" $(pkg-config --static --cflags --libs warpsim |
        sed 's/-lwarpsim/-l:libwarpsim.a/') -o static
    ./static | cmp - shared.txt
fi
