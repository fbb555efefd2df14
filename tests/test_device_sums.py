"""The shapes of a device's reductions, atomics and scans, against the serial C reading."""

import ctypes
import re
import sys
from pathlib import Path

import numpy as np
import pytest

from harness import targets
from harness.emulation import emulated_library, needs_cxx
from harness.reference import Reference
from harness.tools import SOURCE, TESTS, kcc, run, write
from test_checkers import OCLGRIND

each_source = pytest.mark.parametrize("source", sorted((TESTS / "sums").glob("*.k")), ids=lambda path: path.stem)


@needs_cxx
@each_source
def test_emulated_cuda_agrees(source):
    if problem := Reference(source).disagreement(emulated_library("-ffp-contract=off", source)):
        pytest.fail(problem, pytrace=False)


@pytest.mark.skipif(not targets.HAS_GPU, reason="no GPU; PoCL takes too long to build these")
@pytest.mark.parametrize("target", ["cuda", "opencl"])
@each_source
def test_a_gpu_agrees(target, source):
    kcc(*targets.flags(target), "-ffp-contract=off", source, "-o", "compiled.so")
    assert Reference(source).disagreement(ctypes.CDLL("./compiled.so")) is None


@targets.needs_program("oclgrind")
@each_source
def test_oclgrind_agrees_and_finds_nothing(source):
    small = ["--param=bins-kib=4", "--param=ordered-scan-steps=2", "--param=pack-steps=2"]
    kcc("-target=opencl", "-ffp-contract=off", *small, source, "-o", "checked.so")
    done = run(*OCLGRIND, sys.executable, TESTS / "small_cases.py", "./checked.so", source)
    assert re.search(r"^[1-9]\d* cases agree$", done.stdout, re.MULTILINE)
    assert done.stderr == ""


@needs_cxx
@pytest.mark.parametrize("passes", [1, 2])
def test_a_sum_has_the_same_bits_at_any_alignment(passes):
    loop = "parallel reduce(+: sum) for (int j = 0; j < n; j++) sum += x[skip + i * n + j];"
    text = f"""kernel void sums(int n, int skip, in float x[2 * n + skip], out float y[2]) {{
        parallel for (int i = 0; i < 2; i++) {{
            float sum = 0;
            {loop * passes}
            y[i] = sum;
        }}
    }}"""
    library = emulated_library(write("sums.k", text))
    x = np.random.default_rng(1).standard_normal((2, 5000), np.float32)
    results = np.zeros((4, 2), np.float32)
    for skip, y in enumerate(results):
        shifted = np.concatenate([np.zeros(skip, np.float32), x.ravel()])
        assert library.sums(5000, skip, ctypes.c_void_p(shifted.ctypes.data), ctypes.c_void_p(y.ctypes.data)) == 0
    assert np.allclose(results[0], passes * x.sum(axis=1), atol=1e-2)
    assert (results == results[0]).all()


@pytest.mark.parametrize(
    ("name", "target", "wanted", "unwanted"),
    [
        ("histogram", "cuda", "&counts_local[", "&counts[bytes"),
        ("prefix_sum", "cuda", "kcc_await_tiles", "KCC_TRY(krt_fetch"),
        ("prefix_sum", "opencl", "prefix_sum_totals", "atom"),
        ("gemv", "cuda", "__shfl_xor_sync", "atomicAdd"),
    ],
)
def test_the_shape_is_chosen(name, target, wanted, unwanted):
    kcc(f"-target={target}", "-S", SOURCE / "bench" / "kernels" / f"{name}.k", "-o", "out.txt")
    text = Path("out.txt").read_text()
    assert wanted in text
    assert unwanted not in text


@pytest.mark.parametrize(
    ("name", "finding", "count"),
    [
        ("phases", "each inner loop in turn", 2),
        ("held", "keeps a short row in registers", 7),
        ("walks", "several steps at once", 5),
        ("walks", "in packs", 2),
    ],
)
def test_the_kernels_here_reach_their_shapes(name, finding, count):
    assert kcc("-target=cuda", "-S", "-fopt-info", TESTS / "sums" / f"{name}.k").stderr.count(finding) == count


def with_slow_tiles(source):
    """The emulation runs groups in order, so here most tiles withhold their prefixes, as slow ones would."""
    generated = kcc("-target=cuda", "--param=scan-steps=1", "-S", source, "-o", "-").stdout
    posting = "kcc_post_tile(states, tile, total, true);"
    assert posting in generated
    return emulated_library(write("slow.cu", generated.replace(posting, f"if (tile == 2) {posting}")))


@needs_cxx
def test_a_tile_looks_back_past_those_that_have_only_totals():
    text = """// case: n=60000
    kernel long far(int n, in int x[n], out long y[n]) {
        long sum = 3;
        parallel scan(+: sum) for (int i = 0; i < n; i++) { sum -= (long)x[i] << 27; y[i] = sum; }
        return sum;
    }"""
    source = write("far.k", text).resolve()
    assert Reference(source).disagreement(with_slow_tiles(source)) is None


def scanned_by(library, x):
    y = np.zeros_like(x)
    assert library.running(len(x), ctypes.c_void_p(x.ctypes.data), ctypes.c_void_p(y.ctypes.data)) == 0
    return y


REAL_SCAN = """kernel void running(int n, in double x[n], out double y[n]) {
    double sum = 0;
    parallel scan(+: sum) for (int i = 0; i < n; i++) { sum += x[i]; y[i] = sum; }
}"""


@needs_cxx
def test_a_real_scan_has_the_same_bits_however_far_it_looks_back():
    x = np.random.default_rng(1).standard_normal(40000)
    source = write("running.k", REAL_SCAN)
    quickly = scanned_by(emulated_library("--param=scan-steps=1", source), x)
    slowly = scanned_by(with_slow_tiles(source), x)
    assert np.allclose(quickly, np.cumsum(x), atol=1e-9)
    assert (quickly == slowly).all()


@targets.runs("cuda")
def test_a_real_scan_has_the_same_bits_in_every_run():
    kcc(*targets.flags("cuda"), write("running.k", REAL_SCAN), "-o", "running.so")
    library, x = ctypes.CDLL("./running.so"), np.random.default_rng(1).standard_normal(1 << 24)
    first = scanned_by(library, x)
    assert np.allclose(first, np.cumsum(x), atol=1e-6)
    assert all((scanned_by(library, x) == first).all() for _ in range(10))


@pytest.mark.parametrize(("kind", "looks_back"), [("long", True), ("double", False)])
def test_a_real_sum_beside_a_scan_keeps_its_order(kind, looks_back):
    text = f"""kernel {kind} both(int n, in int x[n], out int y[n]) {{
        int count = 0;
        {kind} sum = 0;
        parallel scan(+: count) reduce(+: sum) for (int i = 0; i < n; i++) {{ y[i] = count++; sum += x[i] / 3; }}
        return sum;
    }}"""
    assert ("in one pass" in kcc("-target=cuda", "-S", "-fopt-info", write("both.k", text)).stderr) == looks_back


@needs_cxx
def test_a_round_sums_small_terms_in_an_int():
    text = """// case: n=70001
    kernel long small(int n, in uchar x[n], out long others[2]) {
        long sum = 1L << 40, wide = 0;
        ulong wrapped = 0;
        parallel reduce(+: sum, wide, wrapped) for (int i = 0; i < n; i++) {
            sum += x[i] > 50;
            sum -= (ushort)(x[i] * 660);
            sum += x[i] * 20000000;
            wide += (uint)(char)(x[i] - 60);
            wrapped += (char)(x[i] - 60);
        }
        others[0] = wide;
        others[1] = wrapped;
        return sum;
    }"""
    source = write("small.k", text).resolve()
    generated = kcc("-target=cuda", "-S", source, "-o", "-").stdout
    assert set(re.findall(r"int (\w+)_round = 0", generated)) == {"sum", "wrapped"}
    assert Reference(source).disagreement(emulated_library(source)) is None


@targets.runs("opencl")
def test_each_of_a_devices_small_groups_takes_many_turns(monkeypatch):
    monkeypatch.setenv("POCL_MAX_WORK_GROUP_SIZE", "8")
    text = """// case: n=2200003
    kernel long turns(int n, in uchar x[n], out int y[n], inout int counts[100], out int z[n / 32]) {
        int sum = 3;
        parallel scan(+: sum) for (int i = 0; i < n; i++) { y[i] = sum; sum += x[i]; }
        parallel for (int i = 0; i < n; i++) atomic_inc(&counts[x[i]]);
        parallel for (int i = 0; i < n / 32; i++) {
            int total = 0;
            parallel reduce(+: total) for (int j = 0; j < 32; j++) total += x[32 * i + j];
            z[i] = total;
        }
        return sum;
    }"""
    source = write("turns.k", text).resolve()
    kcc("-target=opencl", source, "-o", "turns.so")
    assert Reference(source).disagreement(ctypes.CDLL("./turns.so")) is None
