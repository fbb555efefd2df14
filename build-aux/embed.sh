#!/bin/sh
# Usage: embed.sh SYMBOL FILE...
# Prints C that defines `const EmbeddedFile SYMBOL[]` (see support/support.h) with the contents of the files.
set -eu

if [ $# -lt 1 ]; then
    echo "usage: $0 SYMBOL FILE..." >&2
    exit 2
fi
symbol=$1
shift

echo '/* Made by build-aux/embed.sh. Do not edit. */'
echo '#include "support/support.h"'

# Arrays of bytes, since C promises string literals of only 4095 characters.
index=0
for file; do
    bytes=$(od -A n -v -t u1 <"$file")
    printf '\nstatic const unsigned char file_%d[] = {\n' "$index"
    printf '%s\n' "$bytes" | sed 's/ *\([0-9][0-9]*\)/\1,/g'
    echo '0};'
    index=$((index + 1))
done

printf '\nconst EmbeddedFile %s[] = {\n' "$symbol"
index=0
for file; do
    printf '    {"%s", (const char *)file_%d, sizeof file_%d - 1},\n' "${file##*/}" "$index" "$index"
    index=$((index + 1))
done
echo '    {NULL, NULL, 0},'
echo '};'
