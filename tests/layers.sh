#!/bin/sh
# Folders depend one way: each folder of src/ includes headers only of those in its row.
set -eu
cd "$WARPSIM_SRCDIR/src"

rows='base: base
arch: arch base
code: code base
trace: trace arch code base
sim: sim trace arch code base
api: api sim trace arch code base
report: report base
validate: validate base
cli: cli report validate base'

status=0
for folder in */; do
    folder=${folder%/}
    allowed=$(echo "$rows" | sed -n "s/^$folder: //p" | tr ' ' '|')
    if grep -rnE --include='*.[ch]' --include='*.def' '^# *include ".*/' "$folder" |
        grep -vE "include \"($allowed)/"; then
        echo "src/$folder may use only: $allowed"
        status=1
    fi
done
exit $status
