#!/bin/sh
# Usage: embed.sh DIRECTORY PROFILE.json...
# Writes the C source of ws_builtins, with the profiles in the order given.
set -eu
cd "$1"
shift
echo '/* Made by src/arch/embed.sh. Edit arch-profiles/ instead. */'
echo '#include "arch/builtin.h"'
echo 'const struct ws_builtin ws_builtins[] = {'
for profile; do
    echo "{\"$(basename "$profile" .json)\","
    tr -d '\r' <"$profile" | sed -e 's/^ *//' -e 's/[\\"]/\\&/g' -e 's/.*/"&\\n"/'
    echo '},'
done
echo '};'
echo 'const size_t ws_builtin_count = WS_COUNT(ws_builtins);'
