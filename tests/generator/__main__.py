"""Compares generated kernels with their serial reading. It needs numpy, but not pytest.

    KCC_BUILD=build PYTHONPATH=tests python3 -m generator 0..99 --targets c,cuda --jobs 8

A kernel that fails is kept as FOLDER/SEED-TARGET-LEVEL/generated.k.
"""

from __future__ import annotations

import argparse
import functools
import os
import re
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from generator import pieces
from generator.program import KERNEL, generate
from generator.reducer import Reducer
from generator.trial import Fault, Trial
from harness import tools


def seed_range(text: str) -> range:
    first, _, last = text.partition("..")
    return range(int(first), int(last or first) + 1)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser("generator", description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("seeds", type=seed_range, help="SEED or FIRST..LAST")
    parser.add_argument("--targets", default="c", help="with commas between (default: c)")
    parser.add_argument("--levels", default="0,3", help="of optimisation (default: 0,3)")
    parser.add_argument("--sections", type=int, default=4, help="in each kernel (default: 4)")
    parser.add_argument("--jobs", type=int, default=1, help="seeds to try at once (default: 1)")
    parser.add_argument("--keep", type=Path, default=Path("faults"), metavar="FOLDER", help="(default: faults)")
    parser.add_argument("--reduce", action="store_true", help="shrink each kernel that fails")
    parser.add_argument("--print", action="store_true", help="print the kernels, and run nothing")
    return parser.parse_args()


def symptom(fault: Fault | None) -> tuple[str, str] | None:
    """What must stay the same while a kernel shrinks."""
    if fault and "error" in fault.message:
        return fault.stage, re.sub(r"'.*?'|\S*[\d/]\S*", "", fault.message)[:60]
    return (fault.stage, "") if fault else None


def reduced(marked: str, flags: list[str], fault: Fault) -> str:
    def still_fails(text: str) -> bool:
        with Trial(text) as trial:
            return symptom(trial.run(flags)) == symptom(fault)

    return Reducer(marked, still_fails).reduce()


def try_seed(options: argparse.Namespace, seed: int) -> list[str]:
    marked, reports = generate(seed, options.sections), []
    with Trial(pieces.source(marked)) as trial:
        for target in options.targets.split(","):
            for level in options.levels.split(","):
                flags = [f"-target={target}", f"-O{level}"]
                if fault := trial.run(flags):
                    shrinks = options.reduce and fault.stage != "serial"
                    text = reduced(marked, flags, fault) if shrinks else pieces.source(marked)
                    path = tools.write(options.keep / f"{seed}-{target}-O{level}" / f"{KERNEL}.k", text)
                    reports.append(f"{path}: {fault.stage}: {fault.message}")
                    break
    return reports


def main() -> int:
    options = parse_options()
    if options.print:
        print("\n".join(pieces.source(generate(seed, options.sections)) for seed in options.seeds), end="")
        return 0
    os.environ.setdefault("OMP_WAIT_POLICY", "passive")
    os.environ.setdefault("OMP_NUM_THREADS", "3")
    failures = 0
    with ProcessPoolExecutor(options.jobs) as pool:
        for seed, reports in zip(options.seeds, pool.map(functools.partial(try_seed, options), options.seeds)):
            print("\n".join(reports) or f"{seed}: ok", flush=True)
            failures += bool(reports)
    print(f"{failures} of {len(options.seeds)} seeds failed on {options.targets}")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
