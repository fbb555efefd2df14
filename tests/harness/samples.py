"""Small inputs for the driver's tests, and a way to see the commands that it would run."""

from __future__ import annotations

import shlex
from pathlib import Path

from harness.tools import kcc, write


def kernel_file(path: str = "foo.k", kernel: str = "twice", factor: object = 2, before: str = "") -> Path:
    body = f"{{\n    parallel for (int i = 0; i < n; i++)\n        x[i] *= {factor};\n}}\n"
    return write(path, f"{before}kernel void {kernel}(int n, inout float x[n])\n{body}")


def main_file(path: str = "main.c", *headers: str, kernels: tuple[str, ...] = ("twice",)) -> Path:
    """A program that prints what the kernels make of 21, in turn."""
    includes = "".join(f'#include "{header}"\n' for header in headers or ["foo.h"])
    calls = " || ".join(f"{kernel}(1, &x)" for kernel in kernels)
    body = f'float x = 21; if ({calls}) return 1; printf("%g", x); return 0;'
    return write(path, f"#include <stdio.h>\n{includes}int main(void) {{ {body} }}\n")


def commands(*arguments: object, **variables: object) -> list[list[str]]:
    lines = kcc("-###", *arguments, stdin="", **variables).stderr.splitlines()
    return [shlex.split(line) for line in lines if line.startswith(" ")]


def compile_command(*arguments: object, **variables: object) -> list[str]:
    """The first command for foo.k."""
    return commands("-c", kernel_file(), *arguments, **variables)[0]
