#!/bin/sh
# Calls the output of `kcc -S -target=fortran` from Fortran, with nothing but the Fortran compiler.
# Needs KCC, FC and top_srcdir. Exits with 77 if it cannot run.
set -eu

: "${KCC:?}" "${top_srcdir:?}"
here=$(cd "$top_srcdir/tests/fortran" && pwd)
case $KCC in
/*) ;;
*/*) KCC=$PWD/$KCC ;;
esac
if [ -z "${FC:-}" ] || ! $FC --version 2>/dev/null | grep -q 'GNU Fortran'; then
    echo 'skipped: the Fortran caller needs gfortran'
    exit 77
fi

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

fail() {
    echo "FAIL: $*" >&2
    exit 1
}

strict='-std=f2008 -Wall -Wextra -Werror'
"$KCC" -S -target=fortran "$here/interface.k" -o interface.f90
for flags in '-O0 -fcheck=pointer,recursion,do' '-O3' '-O3 -fopenmp'; do
    # shellcheck disable=SC2086 # the flags are lists of words
    $FC $strict $flags interface.f90 "$here/caller.f90" -o caller
    ./caller >output || fail "$flags: $(cat output)"
    grep -v '^passed$' output || true
    grep -q '^passed$' output || fail "$flags: the caller did not finish"
    if ./caller without-stat 2>errors; then
        fail "$flags: a failure without stat did not stop the program"
    fi
    grep -q 'k < n' errors || fail "$flags: the program stopped without saying why"
done

"$KCC" -S -target=fortran -fprefix=lib_ -fmodule-name=renamed "$here/interface.k" -o renamed.f90
cat >prefixed.f90 <<'END'
use renamed_k, only: lib_pick
integer :: picked
call lib_pick(2, 0, [7, 8], picked)
if (picked /= 7) error stop
end
END
$FC renamed.f90 prefixed.f90 -o prefixed
./prefixed || fail 'a prefixed kernel gave the wrong value'

# The differential tests check these kernels' values. Here their text must satisfy the standard.
for kernel in "$here"/../kernels/fortran/*.k; do
    "$KCC" -S -w -target=fortran "$kernel" -o kernel.f90
    for flags in '' -fopenmp; do
        # shellcheck disable=SC2086
        $FC $strict $flags -c kernel.f90 || fail "$kernel is not clean Fortran 2008"
    done
done
