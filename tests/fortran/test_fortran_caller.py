"""A Fortran program calls the module that kcc -S writes."""

import pytest

from harness.tools import FC, KCC, SOURCE, TESTS, attempt

SKIPPED = 77


def test_fortran_caller():
    done = attempt("sh", TESTS / "fortran" / "run.sh", KCC=str(KCC), FC=" ".join(FC), top_srcdir=SOURCE)
    if done.returncode == SKIPPED:
        pytest.skip(f"target fortran: {done.stdout.split('skipped: ')[-1].strip()}")
    assert done.returncode == 0, done.stdout + done.stderr
