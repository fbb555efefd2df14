"""Empty ranges, counters at the limits of their types and arrays past 2^31 elements, in the shapes that are optimised.

KCC_CHECK_ALL=1 tries every form of header, at both levels, on every target. CUDA is emulated on the host.
"""

import pytest

from harness import targets
from harness.emulation import needs_cxx
from harness.tools import CHECKS_ALL
from harness.windows import SIDE, Windows, build_shapes

INT_MAX, LONG_MAX, UINT_MAX = 2**31 - 1, 2**63 - 1, 2**32 - 1
HUGE_PITCH = 2**31 // (SIDE - 30) + 5
# Macros, and the least and greatest bounds with which serial C does not overflow.
FORMS = {
    "plain": ([], -INT_MAX - 1, INT_MAX),
    "unshifted": (["-DUNSHIFTED"], None, None),
    "inclusive": (["-DRANGE(i,first,end)=(int i = first; i <= end - 1; i++)"], -INT_MAX, INT_MAX),
    "downwards": (["-DRANGE(i,first,end)=(int i = end - 1; i >= first; i--)"], -INT_MAX, INT_MAX),
    "strided": (["-DRANGE(i,first,end)=(int i = first; i < end; i += 3)"], -INT_MAX - 1, INT_MAX - 2),
    "given_step": (["-DRANGE(i,first,end)=(int i = end - 1; i >= first; i += 149 - rows)"], -INT_MAX, INT_MAX),
    "long": (["-DCOUNTER=long", "-DT=double"], -LONG_MAX, LONG_MAX),
    "long_downwards": (["-DCOUNTER=long", "-DRANGE(i,a,b)=(long i = b - 1; i >= a; i--)"], -LONG_MAX, LONG_MAX),
    "long_inclusive": (["-DCOUNTER=long", "-DRANGE(i,a,b)=(long i = a; i <= b - 1; i++)"], -LONG_MAX, LONG_MAX),
    "unsigned": (["-DCOUNTER=uint"], 0, UINT_MAX),
}
USUAL = {"c": ["unshifted", "long"], "fortran": ["unshifted"], "emulated-cuda": ["plain"], "opencl": []}


def ranges(least, most):
    near_zero = [(0, 140, 0, 133), (0, 7, 0, 9), (0, 9, 0, 8), (0, 8, 0, 7), (0, 1, 0, 147), (0, 147, 0, 1)]
    empty = [(0, 0), (9, 4)] + (
        [(0, -3), (5, -INT_MAX), (0, -INT_MAX - 1)] if least is None else [(most, least), (9, least)]
    )
    empty = [pair for bounds in empty for pair in [(*bounds, 0, 133), (0, 140, *bounds), (*bounds, *bounds)]]
    if least is None:
        return near_zero + empty
    limits = [(most - 140, most, most - 133, most), (most - 3, most, most - 1, most), (least, least + 140) * 2]
    return near_zero + empty + limits


def variants():
    for target in USUAL:
        marks = needs_cxx if target == "emulated-cuda" else targets.runs(target)
        for form in FORMS:
            for level in [[], ["-O0"]]:
                if CHECKS_ALL or (form in USUAL[target] and not level):
                    yield pytest.param(target, form, level, id="".join([f"{target}-{form}", *level]), marks=marks)


@pytest.mark.parametrize("target, form, level", list(variants()))
def test_agrees_with_serial_c(target, form, level, monkeypatch):
    monkeypatch.setenv("POCL_EXTRA_BUILD_FLAGS", "-cl-opt-disable")
    macros, least, most = FORMS[form]
    # PoCL allows no buffer of 2^31 floats.
    macros = [*macros, "-DT=char"] if (target, form) == ("opencl", "unshifted") else macros
    windows = Windows(build_shapes(target, *level, *macros), target, *macros)
    assert windows.faults(ranges(least, most)) == []
    if "long" not in form and (target != "opencl" or form == "unshifted"):
        assert windows.faults([(0, 147, 0, 133)], HUGE_PITCH) == []
