"""Programs and libraries, from kernels, objects, archives and the user's own sources."""

import ctypes
import os
import shlex
from pathlib import Path

import pytest

from harness import targets
from harness.samples import commands, kernel_file, main_file
from harness.targets import TARGETS, builds, each_built_target, each_running_target, needs_program
from harness.tools import (
    CC,
    EXAMPLE,
    EXAMPLE_MAIN,
    EXAMPLE_RESULTS,
    SOURCE,
    attempt,
    exported_symbols,
    files,
    kcc,
    kcc_fails,
    run,
    write,
)

USES_RUNTIME = '#include <krt.h>\nint uses_runtime(void) { krt_queue *q; return krt_queue_open("c", 0, &q); }\n'


def check_program(target, program="./app"):
    """Without its device, the program must still start, and get an error from the kernel."""
    done = attempt(program)
    assert (done.returncode, done.stdout, done.stderr) == (
        (1, "", "") if targets.why_not_run(target) else (0, "42", "")
    )


@pytest.mark.smoke
@each_running_target
def test_the_example(target):
    kcc(f"-target={target}", EXAMPLE, EXAMPLE_MAIN)
    assert run("./a.out").stdout == f"{target:8} {EXAMPLE_RESULTS}\n"


@each_built_target
def test_objects_and_archives_say_what_they_need(target):
    kcc(*targets.flags(target), "-c", kernel_file())
    assert files() == {"foo.k", "foo.o"} | ({"foo_k.mod"} if target == "fortran" else set())
    assert f"kcc-target={target}\0".encode() in Path("foo.o").read_bytes()
    kcc("foo.o", "-o", "libfoo.a")
    assert Path("libfoo.h").read_text() == kcc("-emit=header", "foo.k", "-o", "-").stdout
    kcc("-c", main_file("main.c", "libfoo.h"))
    for inputs in [["foo.o"], ["libfoo.a"], ["-L.", "-lfoo"]]:
        kcc("main.o", *inputs, "-o", "app")
        check_program(target)
    assert b"kcc-header" not in Path("app").read_bytes()


@each_built_target
def test_print_libs_serves_another_linker(target):
    kcc(*targets.flags(target), "-c", kernel_file())
    kcc("-emit=header", "foo.k")
    for question in [f"-target={target}", "foo.o"]:
        run(*CC, main_file(), "foo.o", *shlex.split(kcc("--print-libs", question).stdout), "-o", "app")
        check_program(target)


def test_an_archive_holds_its_runtime():
    kcc("-target=opencl", kernel_file(), "-o", "foo.a")
    libraries = shlex.split(kcc("--print-libs", "foo.a").stdout)
    assert "-lkrt" not in libraries
    run(*CC, main_file(), "foo.a", *libraries, "-o", "app")
    check_program("opencl")


def test_several_targets_in_one_library():
    running = [target for target in TARGETS if not targets.why_not_run(target)]
    for target in running:
        kcc(*targets.flags(target), "-c", kernel_file(f"on_{target}.k", f"twice_{target}"))
    kcc(*(f"on_{target}.o" for target in running), "-o", "all.so")
    kcc(main_file("main.c", "all.h", kernels=tuple(f"twice_{target}" for target in running)), "./all.so", "-o", "app")
    assert run("./app").stdout == str(21 * 2 ** len(running))


def test_several_modules_share_a_header():
    kcc(kernel_file(), kernel_file("bar.k", "thrice", 3), "-o", "libboth.so")
    assert files() == {"foo.k", "bar.k", "libboth.so", "libboth.h"}
    main_file("main.c", "libboth.h", kernels=("twice", "thrice"))
    kcc("main.c", "-L", ".", "-l", "both", f"-Wl,-rpath,{os.getcwd()}", "-o", "app")
    assert run("./app").stdout == "126"


@pytest.mark.parametrize("arguments, header", [("-shared -o plug.in", "plug.h"), ("-o libfoo.so.1.2", "libfoo.h")])
def test_other_names_of_shared_libraries(arguments, header):
    library = arguments.split()[-1]
    kcc(kernel_file(), *arguments.split())
    assert files() == {"foo.k", library, header}
    assert ctypes.CDLL(f"./{library}").twice(0, None) == 0


def test_linking_objects_spares_the_users_header():
    kcc("-c", kernel_file())
    mine = write("api.h", "/* Mine. */\n")
    assert "gets no header" in kcc("foo.o", "-o", "api.so").stderr
    assert mine.read_text() == "/* Mine. */\n" and Path("api.so").exists()


def test_shared_library_flags():
    assert {"-Wl,-Bsymbolic", "-Wl,-z,nodelete", "-Wl,-z,defs"} <= set(commands(kernel_file(), "-o", "foo.so")[-1])
    kcc("foo.k", write("plug.c", "void host(void);\nvoid plug(void) { host(); }\n"), "-o", "foo.so")
    assert "plug" in exported_symbols("foo.so")


@each_built_target
def test_the_users_names_are_exported_even_if_they_look_internal(target):
    own = write("own.c", f"{USES_RUNTIME}int kcc_mine(void) {{ return 1; }}\n")
    kcc(*targets.flags(target), kernel_file("kcc_demo.k", "kcc_step"), own, "-o", "lib.so")
    exported = {name for name in exported_symbols("lib.so") if "_MOD_" not in name}
    assert exported == {"kcc_step", "kcc_step_on", "kcc_demo_error", "kcc_demo_target", "kcc_mine", "uses_runtime"}


def test_a_program_that_calls_the_runtime_gets_a_copy():
    kcc(write("main.c", f"{USES_RUNTIME}int main(void) {{ return uses_runtime(); }}\n"), "-o", "app")
    run("./app")


def test_no_openmp_means_no_openmp_library():
    kcc("-fno-openmp", kernel_file(), "-o", "foo.so")
    assert "omp" not in run("readelf", "-d", "foo.so").stdout


def test_the_users_source_gets_the_options():
    write("inc/word.h", '#define WORD "word"\n')
    text = '#include <stdio.h>\n#include "word.h"\nint main(void) { int unused; return !printf(WORD "%d", N + M); }\n'
    flags = [
        "-Iinc",
        "-DN=2",
        "-include",
        write("m.h", "#define M 3\n"),
        "-std=c99",
        "-x",
        "c",
        write("main.txt", text),
    ]
    kcc(*flags, "-o", "app")
    assert run("./app").stdout == "word5"
    assert "unused" in kcc_fails("-Wall", "-Werror", *flags)


def test_stages_of_the_users_source():
    write("own.c", "int own(void) { return ANSWER; }\n")
    assert "return 42" in kcc("-E", "-DANSWER=42", "own.c").stdout
    kcc_fails("-fsyntax-only", "own.c")
    kcc("-S", "-DANSWER=42", "own.c")
    kcc("-c", "-DANSWER=42", "own.c", kernel_file())
    assert files() == {"own.c", "own.s", "own.o", "foo.k", "foo.o"}
    assert "unused" in kcc("-c", "foo.k", "own.o").stderr


def test_a_module_does_not_hide_a_system_header():
    kcc(kernel_file("stdio.k"), main_file("main.c", "stdio.h"), "-o", "app")
    assert run("./app").stdout == "42"


def test_an_old_header_beside_the_source_is_not_used():
    kcc("-emit=header", kernel_file(kernel="former"))
    kcc(kernel_file(), main_file(), "-Wall", "-Werror", "-o", "app")
    assert run("./app").stdout == "42"


def test_dependencies_of_a_link_name_no_temporary():
    kcc("-MMD", kernel_file(), main_file("main.c", "foo.h", "krt.h", str(write("a b.h", ""))), "-o", "app")
    assert Path("app.d").read_text().replace(" \\\n", "") == "app: foo.k main.c a\\ b.h\n"


def test_an_archive_cannot_hold_a_library():
    kcc(kernel_file(), "-o", "foo.a")
    assert "cannot hold" in kcc_fails(kernel_file("bar.k", "thrice"), "foo.a", "-o", "bar.a")


def test_a_damaged_object_is_an_error():
    assert "linking 'lib.so' failed" in kcc_fails(write("bad.o", "\x7fELF"), "-o", "lib.so")


@needs_program("c++")
def test_cxx():
    body = "std::vector<float> x{21}; if (twice(1, x.data())) return 1; std::cout << x[0];"
    write("main.cpp", f'#include <iostream>\n#include <vector>\n#include "foo.h"\nint main() {{ {body} }}\n')
    kcc("-c", kernel_file(), "main.cpp")
    kcc("main.o", "foo.o", "-o", "app")
    assert run("./app").stdout == "42"


@builds("fortran")
def test_fortran_callers():
    caller, results = SOURCE / "examples" / "main.f90", ["saxpy:", "12.", "24.", "36.", "dot:", "14."]
    kcc("-target=fortran", caller, EXAMPLE, "-o", "app")
    assert run("./app").stdout.split() == results
    os.remove("blas_k.mod")
    os.mkdir("lib")
    kcc("-target=fortran", EXAMPLE, "-o", "lib/blas.so")
    assert files("lib") == {"blas.so", "blas.h", "blas_k.mod"}
    kcc("-Ilib", caller, "lib/blas.so", "-o", "app")
    assert run("./app").stdout.split() == results


@builds("cuda")
def test_the_users_cuda():
    main_file("main.cu").write_text(Path("main.cu").read_text() + "__global__ void own() {}\n")
    kcc(*targets.flags("cuda")[1:], kernel_file(), "main.cu", "-o", "app")
    assert run("./app").stdout == "42"
