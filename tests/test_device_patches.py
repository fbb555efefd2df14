"""Stencils, streams and transpositions on a device: that they take their fast shapes, and that those are right."""

import ctypes
import re
import sys
from pathlib import Path

import numpy as np
import pytest

from harness import targets
from harness.emulation import emulated_library, library_for, needs_cxx
from harness.reference import Reference
from harness.tools import SOURCE, TESTS, kcc, run, write
from test_checkers import OCLGRIND

SOURCES = sorted((TESTS / "patches").glob("*.k"))
BENCH = SOURCE / "bench" / "kernels"
AT_ANY_SIZE = ["--param", "fewest-groups=1", "-ffp-contract=off"]
each_source = pytest.mark.parametrize("source", SOURCES, ids=lambda path: path.stem)


def cuda_of(source, *flags):
    """The generated CUDA, and what kcc says that it did."""
    done = kcc("--target=cuda", "-S", "-fopt-info", *flags, source, "-o", "out.cu")
    return Path("out.cu").read_text(), done.stderr


def launches(text):
    return re.findall(r"(\w+)\s*<<<", text)


@needs_cxx
@each_source
def test_emulated_cuda_agrees_with_serial_c(source):
    assert Reference(source).disagreement(emulated_library(*AT_ANY_SIZE, source)) is None


@pytest.mark.parametrize("target", [pytest.param(name, marks=targets.runs(name)) for name in ("opencl", "cuda")])
@each_source
def test_agrees_with_serial_c(target, source, monkeypatch):
    monkeypatch.setenv("POCL_EXTRA_BUILD_FLAGS", "-cl-opt-disable")
    kcc(*targets.flags(target), *AT_ANY_SIZE, source, "-o", "compiled.so")
    assert Reference(source).disagreement(ctypes.CDLL("./compiled.so")) is None


@targets.needs_program("oclgrind")
@each_source
def test_oclgrind_finds_nothing(source):
    kcc(*targets.flags("opencl"), *AT_ANY_SIZE, source, "-o", "checked.so")
    done = run(*OCLGRIND, "--inst-counts", sys.executable, TESTS / "small_cases.py", "./checked.so", source, "130000")
    assert re.search(r"^[3-9] cases agree$", done.stdout, re.MULTILINE)
    assert done.stderr == ""
    shapes = {name for name in launches(cuda_of(source)[0]) if re.search("_(packs|patches|tiles)", name)}
    assert shapes and shapes <= set(re.findall(r"for kernel '(\w+)'", done.stdout))


@pytest.mark.parametrize(
    "name, shapes",
    [
        ("transpose", ["tiles"]),
        ("jacobi2d", ["packs", "patches"]),
        ("stencil3d", ["packs", "patches"]),
        ("black_scholes", ["packs"]),
        ("triad", []),
    ],
)
def test_benchmarks_take_their_shapes(name, shapes):
    for level, expected in ("-O2", shapes), ("-O1", []):
        text, _ = cuda_of(BENCH / f"{name}.k", level)
        assert [launch.rsplit("_", 1)[1] for launch in launches(text)] == [*expected, "kernel"]


def test_a_stencil_with_no_centre_is_one_too():
    source = """kernel void mean(int n, in float u[n][n][n], inout float v[n][n][n]) {
        parallel for (int i = 1; i < n - 1; i++)
            parallel for (int j = 1; j < n - 1; j++)
                parallel for (int k = 1; k < n - 1; k++)
                    v[i][j][k] = u[i - 1][j][k] + u[i + 1][j][k] + u[i][j - 1][k] + u[i][j + 1][k] + u[i][j][k - 1] +
                                 u[i][j][k + 1];
    }"""
    assert re.search(r"along 'i' by . along 'j' by 4 along 'k', with wide", cuda_of(write("mean.k", source))[1])


def test_the_kernels_here_reach_every_shape():
    stencils, streams, permutations = (
        cuda_of(TESTS / "patches" / f"{name}.k") for name in ("stencils", "streams", "permutations")
    )
    assert stencils[1].count("with wide accesses") == 5
    assert stencils[1].count("a thread takes a patch") == 11
    assert streams[1].count("with wide accesses") == 3
    assert streams[1].count("fused with") == 2
    assert not any(launch.startswith("chain_patches") for launch in launches(streams[0]))
    assert cuda_of(TESTS / "patches" / "residuals.k")[1].count("a thread takes a patch") == 9
    assert cuda_of(TESTS / "patches" / "windows.k")[1].count("with wide accesses") == 7
    assert cuda_of(TESTS / "patches" / "roots.k")[0].count("while (left_out != 0)") == 2
    assert permutations[1].count("goes through group memory") == 6
    assert permutations[1].count("share the grid's third axis") == 2


ROOTS = """kernel void roots(int n, in float x[n], out float inverse[n], out float root[n], out float ratio[n],
                          inout float busy[n]) {
    parallel for (int i = 0; i < n; i++) {
        inverse[i] = 1 / x[i];
        root[i] = sqrtf(x[i]);
        ratio[i] = x[n - 1 - i] / x[i];
        busy[i] = expf(expf(expf(expf(busy[i]))));
    }
}"""


@pytest.mark.parametrize(
    "target",
    [
        pytest.param("emulated-cuda", marks=needs_cxx),
        *(pytest.param(t, marks=targets.runs(t)) for t in ("opencl", "cuda")),
    ],
)
def test_the_short_ways_round_correctly(target):
    source = write("roots.k", ROOTS)
    assert cuda_of(source)[0].count("value = kcc_ordinary_") == 3
    assert "kcc_ordinary_" not in cuda_of(source, "-ffast-math")[0]
    library = library_for(target, *AT_ANY_SIZE, source)
    stride = 61 if targets.HAS_GPU and target != "emulated-cuda" else 65521
    x = np.arange(0, 1 << 32, stride, dtype=np.uint32).view(np.float32)
    x[1::4099] = np.resize(np.array([0.0, -0.0, np.inf, -np.inf], np.float32), len(x[1::4099]))
    results = np.zeros((4, (len(x) + 3) // 4 * 4), np.float32)[:, : len(x)]
    assert library.roots(len(x), *(ctypes.c_void_p(array.ctypes.data) for array in (x, *results))) == 0
    with np.errstate(all="ignore"):
        for got, wanted in zip(results, (1 / x, np.sqrt(x), x[::-1] / x)):
            assert ((got.view(np.uint32) == wanted.view(np.uint32)) | (np.isnan(got) & np.isnan(wanted))).all()


@pytest.mark.parametrize(
    "value", ["table[(int)root]", "root > 2 ? table[i + 9] : 0", "7 / (int)root", "at(table, root)"]
)
def test_an_unchecked_root_never_steers_an_access(value):
    source = f"""static float at(const float *table, float where) {{ return table[(int)where]; }}
    kernel void steered(int n, in float x[n], in float table[n], out float y[n]) {{
        parallel for (int i = 0; i < n; i++) {{
            float root = sqrtf(x[i]);
            y[i] = expf(expf(expf(expf(expf(x[i]))))) + ({value});
        }}
    }}"""
    assert "kcc_ordinary_" in cuda_of(write("steered.k", source.replace(f"({value})", "root")))[0]
    assert "kcc_ordinary_" not in cuda_of(write("steered.k", source))[0]


def test_threads_follow_the_stride_and_the_tile():
    source = """kernel void scale(int m, int n, int k, inout float a[m][n]) {
        parallel tile(64, 2) for (int j = 0; j < n; j++)
            parallel for (int i = 0; i < m; i++)
                for (int step = 0; step < k; step++)
                    a[i][j] *= a[i][j];
    }"""
    text, _ = cuda_of(write("scale.k", source))
    assert re.search(r"j_index = [^;]*blockIdx\.x", text)
    assert re.search(r"kcc_grid_in_shape\(context, [^;]*, 64, 2, 1, 0\);", text)


def test_a_time_loop_allocates_once():
    source = """kernel void smooth(int steps, int n, inout float a[n]) {
        for (int t = 0; t < steps; t++) {
            float next[n];
            parallel for (int i = 1; i < n; i++) next[i] = a[i - 1] + a[i];
            parallel for (int i = 1; i < n; i++) a[i] = next[i];
        }
    }"""
    text, _ = cuda_of(write("smooth.k", source))
    assert text.index("next = (float *)kcc_device_array") < text.index("for (int t = 0;")
    assert [launch.rsplit("_", 1)[1] for launch in launches(text)] == ["packs", "kernel", "kernel"]


def test_a_guarded_load_is_not_staged():
    source = """kernel void pad(int m, int n, in float a[m][n], out float b[n + 9][m]) {
        parallel for (int j = 0; j < n + 9; j++)
            parallel for (int i = 0; i < m; i++)
                b[j][i] = j < n ? a[i][j] : 0;
    }"""
    text, findings = cuda_of(write("pad.k", source), "-fopt-info-missed")
    assert "__shared__" not in text
    assert "'a' is read across its rows" in findings
