"""Each file in diagnostics/ marks what kcc must say of it.

A line that ends in `// error: TEXT` or `// warning: TEXT` must get such a diagnostic, containing TEXT. A line may have
several marks, and no other diagnostic may appear. `// flags: ...` gives options.
"""

import re
import shlex

import pytest

from harness.tools import KCC, TESTS, attempt

SOURCES = sorted((TESTS / "diagnostics").glob("**/*.k"))
MARK = re.compile(r"// (error|warning): (.*?)\s*(?=// (?:error|warning): |$)")
DIAGNOSTIC = re.compile(r"^(?:(\S.*?):(\d+):\d+|kcc): (?:fatal )?(error|warning): (.*)$", re.M)


@pytest.mark.compiler
@pytest.mark.parametrize("source", SOURCES, ids=[path.stem for path in SOURCES])
def test_diagnostics(source):
    text = source.read_text(errors="replace")
    marks = [(number, *mark) for number, line in enumerate(text.split("\n"), 1) for mark in MARK.findall(line)]
    flags = shlex.split(" ".join(re.findall(r"^// flags: (.*)$", text, re.M)))
    done = attempt(KCC, "-fsyntax-only", *flags, source)

    unexpected, missing = DIAGNOSTIC.findall(done.stderr), []
    for number, kind, words in marks:
        answers = [d for d in unexpected if d[:3] == (str(source), str(number), kind) and words in d[3]]
        if answers:
            unexpected.remove(answers[0])
        else:
            missing.append(f"line {number}: {kind}: {words}")
    assert (missing, unexpected) == ([], [])
    assert done.returncode == int(any(kind == "error" for _, kind, _ in marks))
