#!/bin/bash
# The commands of the tutorial and the README run, and the tutorial's output is what they print.
set -eu
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
ln -s "$WARPSIM_SRCDIR"/{corpus,descriptions,docs,examples,tests} .

warpsim() { "$WARPSIM" "$@"; }

# Prints the commands of a page's sh blocks, and with `text` its output, each on one line.
blocks() {
    sed -e :a -e '/\\$/{N;s/\\\n//;ba}' "$WARPSIM_SRCDIR/$1" |
        sed -nE "/^\`\`\`($2)\$/,/^\`\`\`\$/{/^\`\`\`/d;p}"
}

lacks_compiler() { [[ $1 == *.cu\ * || $1 == *.cu ]] && ! command -v nvcc >/dev/null; }

# Spacing and line breaks do not count.
squeezed() { tr -s ' \n' ' '; }

commands=0
while read -r line; do
    if [[ $line == warpsim\ * ]]; then
        skipped=true
        lacks_compiler "$line" && continue
        skipped=false commands=$((commands + 1))
        eval "$line" >printed 2>&1 || { cat printed && exit 1; }
    elif ! $skipped && [[ $(squeezed <printed) != *"$(printf %s "$line" | squeezed)"* ]]; then
        printf 'the tutorial shows "%s", but got:\n%s\n' "$line" "$(cat printed)"
        exit 1
    fi
done < <(blocks docs/tutorial.md 'sh|text')
[ "$commands" -ge 5 ]

# scripts/run is the program, once built. Measuring needs a GPU, and other commands have own tests.
commands=0
while read -r line; do
    line=${line/#scripts\/run/warpsim}
    [[ $line == warpsim\ * ]] || continue
    [[ $line =~ ^warpsim\ (validate|calibrate) && $line != *--replay* ]] && continue
    lacks_compiler "$line" && continue
    commands=$((commands + 1))
    eval "$line" >/dev/null
done < <(blocks README.md sh)
[ "$commands" -ge 1 ]
