"""A pytest plug-in that reports in the Test Anything Protocol, so that `make check` counts each test."""

from __future__ import annotations

import pytest


class Tap:
    def __init__(self) -> None:
        self.count = 0

    def _result(self, verdict: str, name: str, directive: str = "") -> None:
        self.count += 1
        print(f"{verdict} {self.count} - {name.replace('#', '_')}{directive}", flush=True)

    def _failure(self, report: pytest.TestReport | pytest.CollectReport) -> None:
        self._result("not ok", report.nodeid)
        details = [f"---- {report.nodeid} ----", report.longreprtext, *(text for _, text in report.sections)]
        print("\n".join(f"# {line}" for line in "\n".join(details).splitlines()), flush=True)

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            self._failure(report)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.failed:
            self._failure(report)
        elif report.skipped:
            reason = report.longrepr[2] if isinstance(report.longrepr, (tuple, list)) else ""
            self._result("ok", report.nodeid, f" # SKIP {reason.removeprefix('Skipped: ')}")
        elif report.when == "call":
            self._result("ok", report.nodeid)

    def pytest_sessionfinish(self) -> None:
        print(f"1..{self.count}", flush=True)
