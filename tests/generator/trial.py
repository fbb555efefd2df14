"""Compares one program with its serial reading, in a process of its own, since either may crash."""

from __future__ import annotations

import contextlib
import ctypes
import multiprocessing
import os
import re
import signal
import tempfile
from dataclasses import dataclass
from pathlib import Path

from generator.program import KERNEL
from harness import tools
from harness.reference import Reference, difference

SECONDS = 300


@dataclass(frozen=True)
class Fault:
    stage: str  # "serial" blames the generator; "build", "run" and "compare" blame kcc
    message: str


class Trial:
    """Builds the serial reading once, however many targets are tried."""

    def __init__(self, text: str) -> None:
        self.scratch = tempfile.TemporaryDirectory(prefix="kcc-generator-")
        self.folder = Path(self.scratch.name)
        self.source = tools.write(self.folder / f"{KERNEL}.k", text)

    def __enter__(self) -> Trial:
        return self

    def __exit__(self, *exception: object) -> None:
        self.scratch.cleanup()

    def _enter_stage(self, stage: str) -> None:
        (self.folder / "stage").write_text(stage)
        os.ftruncate(2, 0)

    def _compare(self, flags: list[str]) -> str | None:
        self._enter_stage("serial")
        reference = Reference(self.source)
        expected = [reference.expected(case) for case in reference.cases]
        self._enter_stage("build")
        build = tools.attempt(tools.KCC, *flags, "-w", "-ffp-contract=off", self.source, "-o", "built.so")
        if build.returncode != 0:
            return build.stderr or f"kcc ended with status {build.returncode}"
        library = ctypes.CDLL("./built.so")
        for case, wanted in zip(reference.cases, expected):
            self._enter_stage("run")
            actual = reference.values(case)
            status, message = reference.call(library, actual)
            if status:
                return f"{case}: {message}"
            self._enter_stage("compare")
            if problem := difference(wanted, actual, 0):
                return f"{case}: {problem}"
        return None

    def _child(self, flags: list[str]) -> None:
        os.setpgid(0, 0)
        os.chdir(self.folder)
        os.environ["KCC_TEST_CACHE"] = str(self.folder)
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        os.dup2(os.open("log", os.O_WRONLY | os.O_CREAT | os.O_APPEND), 2)
        problem = self._compare(flags)
        os.write(2, (problem or "").encode())
        os._exit(problem is not None)

    def run(self, flags: list[str]) -> Fault | None:
        process = multiprocessing.get_context("fork").Process(target=self._child, args=(flags,))
        process.start()
        assert process.pid
        try:
            process.join(SECONDS)
            status = process.exitcode
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.join()
        if status == 0:
            return None
        log = (self.folder / "log").read_text(errors="replace").replace(f"{self.folder}/", "")
        error = re.search(r".*\b[Ee]rror\b.*", log)
        ending = f"timed out after {SECONDS} s" if status is None else f"ended with status {status}"
        return Fault((self.folder / "stage").read_text(), error[0] if error else log.strip()[-500:] or ending)
