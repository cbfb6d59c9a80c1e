#!/bin/sh
# For `make installcheck`: a program builds against the installed library with pkg-config alone,
# both shared and static, and needs no profile files.
# shellcheck disable=SC2046 # pkg-config prints several words
set -eu
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
libdir=$(pkg-config --variable=libdir warpsim)

cat >user.c <<'END'
#include <warpsim.h>

int main(void)
{
    warpsim_arch *arch;
    warpsim_module *module;

    if (warpsim_arch_open("k80", &arch, NULL) || warpsim_module_example(arch, &module, NULL))
        return 1;
    return warpsim_arch_number(arch, "sms") != 13;
}
END

$CC -std=c99 -Wall -Wpedantic -Werror user.c $(pkg-config --cflags --libs warpsim) -o shared
LD_LIBRARY_PATH=$libdir ./shared

if [ -f "$libdir/libwarpsim.a" ]; then
    $CC user.c $(pkg-config --static --cflags --libs warpsim |
        sed 's/-lwarpsim/-l:libwarpsim.a/') -o static
    ./static
fi
