"""Every element of a lopsided or huge nest is visited once. That takes 2 GB, and needs KCC_CHECK_ALL=1."""

import ctypes

import numpy as np
import pytest

from harness import targets
from harness.emulation import each_target_or_emulation, library_for
from harness.tools import CHECKS_ALL, TESTS

LOPSIDED = [(3, 20_000_000), (20_000_000, 3)]
HUGE = [(46341, 46342), (1, 2**31 - 1), (2**31 - 1, 1)]

pytestmark = pytest.mark.skipif(not CHECKS_ALL, reason="dear: set KCC_CHECK_ALL=1")


@each_target_or_emulation
@pytest.mark.parametrize("level", ["-O0", "-O3"])
@pytest.mark.parametrize("shapes", [LOPSIDED, HUGE], ids=["lopsided", "huge"])
def test_every_element_is_visited_once(target, level, shapes):
    if target not in targets.TARGETS and shapes == HUGE:
        pytest.skip("emulated CUDA: too slow for 2^31 elements")
    library = library_for(target, level, TESTS / "faults" / "huge.k")
    for m, n in shapes:
        x, counts, place, result = np.zeros((m, n), np.uint8), np.zeros(4, int), np.zeros(1, int), ctypes.c_int64()
        assert library.visit(m, n, x.ctypes) == 0
        assert x[:, -1].min() == x.max() == 2 and x[:, :-1].min(initial=1) == x[:, :-1].max(initial=1) == 1
        assert (library.total(m, n, x.ctypes, ctypes.byref(result)), result.value) == (0, m * n + m)
        # Unoptimised, a row's counting is left to one thread, which takes minutes on CUDA.
        if (target, level) != ("cuda", "-O0") or n < 2**30:
            assert (library.count(m, n, x.ctypes, counts.ctypes), list(counts)) == (0, [0, m * n - m, m, 0])
        assert library.last_mark(m, n, x.ctypes, place.ctypes, ctypes.byref(result)) == 0
        assert result.value == place[0] == n + 1
