"""krun's modes, on every target."""

import os
import re
import shutil
from pathlib import Path

import numpy as np
import pytest

from harness import targets
from harness.krun_cases import CASES, library, parse, report, values
from harness.tools import CC, KRUN, SOURCE, attempt, files, kcc, krun, krun_fails, script, write

SAXPY = "void saxpy(int n, float a, in float x[n], inout float y[n])"
SUMS = ["sums", "--global=8", "--local=4", "x=iota", "totals_count=2", "shared=group"]


def failing_report(*arguments):
    done = attempt(KRUN, *arguments, "--json")
    assert done.returncode == 1
    return parse(done.stdout)


@targets.each_running_target
def test_results_are_numpys(target):
    saves = ["--save", "x=x.npy", "--save", "y=y.npy"]
    result = report(library(target), "dot", "n=1001", "x=random", "y=random:-1:1", *saves)["results"]["result"]
    assert result["value"] == pytest.approx(np.load("x.npy") @ np.load("y.npy"), rel=1e-12)
    assert values("transpose", "a=iota[2,3]", target=target) == {"b": [[0, 3], [1, 4], [2, 5]]}
    pushed = values("push", "n=1", "step=1,2,3", "extra=ones", "p=iota", target=target)
    assert pushed == {"p": [{"tag": 0, "position": [2, 4, 6], "mass": 5, "bins": [5, 6]}]}
    assert values("saxpy", "a=1", "x=[]", "y=[]", target=target) == {"y": []}
    assert "at[i] < n" in krun_fails(library(target), "gather", "x=1,2", "at=2")


@targets.each_running_target
def test_timing_leaves_the_results_of_one_run(target):
    timed = report(library(target), "saxpy", "n=100", "a=2", "x=iota", "y=ones", "--repeat=7")
    assert timed["results"]["y"]["value"] == list(2 * np.arange(100) + 1)
    kernel, copy_in, copy_out = (timed["time"][part] for part in ["kernel", "copy_in", "copy_out"])
    assert kernel["runs"] == 7 and 0 < kernel["min"] <= kernel["seconds"] <= kernel["max"]
    assert kernel["gb_per_second"] == pytest.approx(1200 / kernel["seconds"] / 1e9)
    assert (copy_in["bytes"], copy_out["bytes"]) == ((0, 0) if target in ("c", "fortran") else (800, 400))


def test_every_timed_run_has_the_same_input():
    write("once.k", "kernel void once(inout int a[1]) { assert(a[0] == 0); a[0]++; }")
    assert re.match(r"a = \[1\]\ndevice: .*\nkernel: .* GB/s \(median of", krun("once.k", "a=0", "--time").stdout)


@targets.each_running_target
def test_work_items(target):
    assert values(*SUMS, target=target) == {"totals": [6, 22]}
    assert values("sums", "x=1,2,3", "totals=0", "shared=group", target=target) == {"totals": [6]}
    ids = values("ids", "--global=2,2", "--offset=1,3", "where_count=4", target=target)
    assert ids == {"where": [231, 232, 241, 242]}
    np.save("from.npy", np.array([[0, 51, 255]], "u1"))
    image = ["shift", "from=from.npy", "sampler=clamp,nearest"]
    assert values(*image, "from_format=UNORM_INT8", target=target)["to"] == [pytest.approx([0.2, 1, 0])]
    assert "from_format=" in krun_fails(library(target), *image)


def test_mistakes_name_the_parameter_and_show_the_signature():
    for arguments, reason in [
        ("x=1 y=1", "'a'"),
        ("a=1 y=1", "'x'"),
        ("a=1 x=1", "'y'"),
        ("a=1 x=random y=zeros", "'n'"),
        ("a=1 x=1,2 y=1,2,3", "'y'"),
        ("n=3 a=1 x=1,2 y=zeros", "'x'"),
        ("a=1 x=1,2 y=0", "y=fill:0"),
        ("n=-1 a=1 x=zeros y=zeros", "negative"),
        ("a=1,2 x=1 y=1", "'a': it takes one float, not 2"),
        ("a=1 a=2", "'a' is given twice"),
        ("a=1 X=1 y=1", "did you mean 'x'"),
        ("a=1 x=1 y=1 --global 4", "work-item"),
        ("a=1 x=1 y=1 --save Y=y.npy", "did you mean 'y'"),
    ]:
        message = krun_fails(library(), "saxpy", *arguments.split())
        assert reason in message and message.count(SAXPY) == 1


def test_other_mistakes():
    for arguments, reason in [
        ("", "name one of"),
        ("saxpi", "did you mean 'saxpy'"),
        ("saxpy 3 2", "NAME=VALUE"),
        ("saxpy --tiem", "did you mean '--time'"),
        ("saxpy -json", "did you mean '--json'"),
        ("saxpy --seed", "needs a value"),
        ("saxpy -DX", "built already"),
        ("saxpy -target=cuda", "built for c"),
        ("saxpy --cpus 1000", "processor 1000"),
        ("saxpy --cpus 3-1", "0-3,8"),
        ("saxpy --check data x=1", "from the reference data"),
        ("chatty n=1 --device nonesuch", "nonesuch"),
        ("ids", "--global"),
        ("ids --global 4,4 --local 2", "--local has 1"),
        ("sums x=1,2", "shared=group"),
        ("sums x=1,2,3 shared=2 --local 2", "does not divide"),
    ]:
        assert reason in krun_fails(library(), *arguments.split())
        assert reason in failing_report(library(), *arguments.split())["message"]
    assert "No such file" in krun_fails("absent.k")
    assert "bad.k:1:" in krun_fails(write("bad.k", "kernel void f() { x; }"))


def test_an_array_that_is_too_short_is_caught():
    for items, count in [(1000, 16), (3, 2)]:
        short = failing_report(library(), "ids", f"--global={items}", f"where_count={count}")
        assert "-fsanitize=bounds" in short["message"]
    assert "crashed" in krun_fails(library(), "sums", "--global=4", "--local=4", "x=1,2,3", "shared=group")
    assert values("sums", "--global=3", "--local=3", "x=1,2,3", "shared=group", "--repeat=2")["totals"] == [6, 0, 0]


@pytest.mark.smoke
def test_sources_take_kccs_options():
    write("include/bias.h", "#define BIAS 10\n")
    write("one.k", '#include "bias.h"\nkernel int f(int n) { return BIAS + FACTOR * n; }')
    for factor in [2, 3]:
        write("flags", f"-DFACTOR={factor}")
        assert krun("one.k", "-I", "include", "-O0", "@flags", "n=4").stdout == f"result = {10 + 4 * factor}\n"
    assert files() == {"include", "one.k", "flags"}


def test_an_option_of_kccs_may_have_its_value_in_the_next_word():
    write("inc/two.h", "#define TWO 2\n")
    write("two.k", "#include <two.h>\nkernel int two() { return TWO; }")
    assert krun("two.k", "-isystem", "inc", "-O0", "two", KCC_CACHE_DIR=".").stdout == "result = 2\n"


def test_what_a_kernel_prints_is_shown_once_and_kept_out_of_json():
    assert krun(library(), "chatty", "n=1", "--repeat=3").stdout.startswith("hello\nresult = 1\ndevice:")
    done = krun(library(), "chatty", "n=1", "--json")
    assert parse(done.stdout)["results"]["result"]["value"] == 1 and done.stderr == "hello\n"


def test_lists():
    assert SAXPY in krun(library(), "--list").stdout.splitlines()
    (kernel,) = report(library(), "transpose", "--list")["kernels"]
    assert [parameter.get("extents") for parameter in kernel["parameters"]] == [None, None, ["m", "n"], ["n", "m"]]
    listed = {device["target"] for device in report("--devices")["devices"]}
    assert listed >= {target for target in targets.TARGETS if not targets.why_not_run(target)}
    assert ("cuda" in listed) == targets.HAS_GPU
    assert [line.split()[0] for line in krun("--devices", "-target=c").stdout.splitlines()] == ["c"]
    assert krun("--version").stdout.split()[1] in kcc("--version").stdout


def test_the_manuals_have_every_option_of_the_help():
    manual = "".join(page.read_text() for page in (SOURCE / "doc").glob("*.md") if page.stem in ("krun", "tuning"))
    options = set(re.findall(r"(?:  |, )(--[a-z-]+)", krun("--help").stdout))
    assert len(options) > 20 and [option for option in options if option not in manual] == []


def test_cpus():
    cpu = max(os.sched_getaffinity(0))
    shown = krun(library(), "dot", "x=1", "y=1", f"--cpus={cpu}", OMP_NUM_THREADS=None, OMP_DISPLAY_ENV="true").stderr
    assert re.search(r"OMP_NUM_THREADS ?= ?'1'", shown)


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="binding shows only with two processors")
def test_timed_threads_are_bound_and_nothing_else_is():
    unset = dict.fromkeys(["OMP_NUM_THREADS", "OMP_PROC_BIND", "OMP_PLACES"])

    def binding(*options, **variables):
        done = krun(library(), "copy_int", "x=1", *options, **unset | variables, OMP_DISPLAY_ENV="true")
        return next(line for line in done.stderr.splitlines() if "OMP_PROC_BIND" in line).split("'")[1].lower()

    assert binding("--repeat=1") == "true"
    assert binding() == binding("--repeat=1", OMP_NUM_THREADS=1) == "false"
    log = Path("processors").resolve()
    compiler = script("cc", f'nproc >>{log}; exec {" ".join(CC)} "$@"')
    write("one.k", "kernel void copy_int(int n, in int x[n], out int y[n]) { y[0] = x[0]; }")
    krun("one.k", "copy_int", "x=1", "-O0", f"--compare={library()},c", **unset, CC=compiler, KCC_CACHE_DIR=".")
    assert set(log.read_text().split()) == {str(len(os.sched_getaffinity(0)))}


@pytest.mark.skipif(not Path("/proc/self/schedstat").exists(), reason="the system does not count waits")
def test_threads_that_wait_for_a_processor_cast_doubt_on_a_time():
    one = min(os.sched_getaffinity(0))
    write(
        "spin.k",
        """kernel void spin(inout uint y[8])
        { parallel for (int i = 0; i < 8; i++) for (int k = 0; k < 4000000; k++) y[i] = y[i] * y[i] + 1; }""",
    )
    crowded = ["spin.k", "-O1", "y=iota", "--repeat=2", f"--cpus={one}"]
    threads = {"OMP_NUM_THREADS": 4, "OMP_WAIT_POLICY": "passive", "KCC_CACHE_DIR": "."}
    assert report(*crowded, **threads)["time"]["disturbed"] is True
    assert "note:     the processors were busy" in krun(*crowded, **threads).stdout
    assert "disturbed     1 of 1 timings" in krun("--tune", "--budget=1ms", *crowded, **threads).stdout


def test_counters_count_or_say_why_not():
    for event in ["PAPI_TOT_INS", "perf::TASK-CLOCK"]:
        done = attempt(KRUN, library(), "dot", "n=100000", "x=ones", "y=ones", "--counters", event, "--json")
        if done.returncode == 0:
            assert parse(done.stdout)["counters"][event] > 10000
        else:
            assert re.search("built without it|has no .*counters|does not allow", parse(done.stdout)["message"])
    assert "count" in krun_fails(library(), "chatty", "n=1", "--counters", "NONESUCH")


# ---- Comparing ----


def test_every_target_agrees():
    running = [target for target in targets.TARGETS if not targets.why_not_run(target)]
    libraries = ",".join(str(library(target)) for target in ["c", *running])
    compared = report("--compare", libraries, "dot", "n=5000", "x=random", "y=random", "--repeat=1")
    assert compared["passed"] and [row["status"] for row in compared["targets"][1:]] == ["agrees"] * len(running)


@targets.runs("fortran")
def test_a_target_that_differs_or_cannot_run_fails():
    write("odd.k", "kernel int f(int n) {\n#ifdef __KCC_FORTRAN__\nreturn 2 * n;\n#endif\nreturn n; }")
    assert re.search(r"fortran +agrees +0 ", krun("odd.k", "n=0", "--compare", "c,fortran").stdout)
    assert "fortran differs: result is 2, not 1" in krun_fails("odd.k", "n=1", "--compare", "c,fortran", "--atol=9")
    absent = ["odd.k", "n=0", "--device=nonesuch", "--compare"]
    statuses = [row["status"] for row in failing_report(*absent, "c,fortran,cuda")["targets"]]
    assert statuses == ["reference", "agrees", "cannot run"]
    statuses = [row["status"] for row in report(*absent, "all")["targets"]]
    assert statuses == ["reference", "agrees", "skipped", "skipped"]


# ---- Reference data ----


def boast_case(folder, **arrays):
    os.makedirs(folder, exist_ok=True)
    for name, array in arrays.items():
        array.tofile(f"{folder}/{'.'.join(name.rsplit('_', 1))}")


@targets.each_running_target
def test_what_one_target_records_another_checks(target):
    for arguments in [
        ["saxpy", "n=33", "a=2", "x=random", "y=random"],
        ["saxpy", "n=0", "a=2", "x=random", "y=random"],
        ["dot", "n=33", "x=random", "y=random"],
        ["push", "n=2", "step=random", "extra=random", "p=random"],
        ["sums", "x=iota[512]", "totals_count=2", "shared=group"],
        ["ids", "--global=3,1", "--offset=1,0"],
        ["shift", "from=random[2,3,4]", "sampler=clamp"],
    ]:
        krun(library(), *arguments, "--record", "new/data", "-q")
    assert [case["status"] for case in report(library(target), "--check", "new/data")["cases"]] == ["agrees"] * 7


def test_the_layout_is_boasts():
    krun(library(), *SUMS, "--record", "data", "--case", "small")
    assert files("data/sums/small") == {"x.in", "totals.in", "totals.out", "shared.in", "problem_size"}
    assert Path("data/sums/small/problem_size").read_text() == "<4,1,1><2,1,1>"
    assert list(np.fromfile("data/sums/small/totals.out", "i4")) == [6, 22]
    assert "exists already" in krun_fails(library(), *SUMS, "--record", "data", "--case", "small")
    assert files("data/sums") == {"small"}
    boast_case("boast/ids/a", where_in=np.zeros(4, "i4"), where_out=np.array([200, 201, 210, 211], "i4"))
    write("boast/ids/a/problem_size", "<2, 1><1, 2>\n")
    assert krun(library(), "ids", "--check", "boast").stdout == "ids/a: ok, largest error 0\n"
    write("boast/ids/a/problem_size", "<2,1>")
    assert "problem_size must" in failing_report(library(), "ids", "--check", "boast")["cases"][0]["message"]


def test_tolerances():
    def agrees(found, expected, *options):
        boast_case("data/copy_float/a", x_in=np.array(found, "f4"), y_out=np.array(expected, "f4"))
        done = attempt(KRUN, library(), "copy_float", "--check", "data", "--json", *options)
        (case,) = parse(done.stdout)["cases"]
        assert (case["status"], done.returncode) in [("agrees", 0), ("differs", 1)]
        return done.returncode == 0

    assert agrees([1.00001], [1]) and not agrees([1.001], [1]) and not agrees([1.00001], [1], "--rtol=0")
    assert agrees([1.001], [1], "--rtol=0.01") and agrees([1.5], [1], "--atol=0.5")
    assert agrees([1, 1e-7], [1, 0]) and not agrees([2e-20], [1e-20])
    assert not agrees([1e30, *[1] * 20, 2], [1e30, *[1] * 21])
    assert agrees([np.nan, np.inf, -0.0], [-np.nan, np.inf, 0])
    for found, expected in [(np.nan, 1), (1, np.nan), (1, np.inf), (-np.inf, np.inf)]:
        assert not agrees([found], [expected], "--rtol=1", "--atol=1e30")
    assert not agrees([1, 2], [1])


def test_nothing_to_check_is_a_failure():
    assert "not a folder" in krun_fails(library(), "--check", "data")
    os.makedirs("data/saxpy")
    assert "nothing to check" in krun_fails(library(), "--check", "data")
    krun(library(), "saxpy", "a=1", "x=1,2", "y=3,4", "--record", "data")
    wrong = attempt(KRUN, CASES, "saxpy", "-O0", "-DSCALE=2", "--check", "data")
    assert wrong.returncode == 1 and "y[0] is 5, not 4 (2 of 2 wrong, largest error 2)" in wrong.stdout
    shutil.copytree("data/saxpy/1", "data/saxpy/2")
    os.remove("data/saxpy/2/y.out")
    cases = failing_report(library(), "saxpy", "--check", "data")["cases"]
    assert [case["status"] for case in cases] == ["agrees", "cannot run"] and "y.out" in cases[1]["message"]
