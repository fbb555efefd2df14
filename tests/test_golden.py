"""What kcc prints for the example is kept in golden/, to be read in review. `make update-golden` rewrites it."""

import difflib

import pytest

from harness.tools import EXAMPLE, TESTS, kcc, write

OUTPUTS = {
    "blas.h": ["-emit=header"],
    "c/blas.c": ["-S", "-target=c"],
    "fortran/blas.f90": ["-S", "-target=fortran"],
    "opencl/blas.c": ["-S", "-target=opencl"],
    "opencl/blas.cl": ["-emit=device", "-target=opencl"],
    "cuda/blas.cu": ["-S", "-target=cuda"],
}


@pytest.mark.compiler
@pytest.mark.smoke
@pytest.mark.parametrize("name", OUTPUTS)
def test_golden(name, pytestconfig):
    golden, printed = TESTS / "golden" / name, kcc(*OUTPUTS[name], EXAMPLE, "-o", "-").stdout
    if pytestconfig.getoption("update_golden"):
        write(golden, printed)
    changes = "".join(difflib.unified_diff(golden.read_text().splitlines(True), printed.splitlines(True)))
    if changes:
        pytest.fail(f"{name} has changed; if it should have, run `make update-golden`\n{changes}", pytrace=False)
