"""What the table measures. A kernel's own `// gpu:` line gives the size where a row has none."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path

from loops.options import FOLDERS

# The first four are functions named peer_KERNEL in the .cu files here.
CUB, CUBLAS, TUNED, MEMCPY = "CUB", "cuBLAS", "hand-tuned", "cudaMemcpy"
COPY, TORCH, PLAIN = "a copy", "torch.compile", "-O0"


@dataclass(frozen=True)
class Row:
    source: Path
    peer: str
    case: str
    sweeps: int = 1  # how often a call must read or write each array


def find(name: str) -> Path:
    paths = [Path(name), *(folder / f"{name}.k" for folder in FOLDERS)]
    if found := next((path for path in paths if path.is_file()), None):
        return found
    raise SystemExit(f"gpu: there is no kernel '{name}'")


def rows(name: str, peer: str, *cases: str, sweeps: int = 1) -> list[Row]:
    source = find(name)
    own = re.findall(r"^// gpu:(.*)$", source.read_text(), re.M)
    return [Row(source, peer, case.strip(), sweeps) for given in cases or [""] for case in ([given] if given else own)]


def cubes(*sides: int) -> list[str]:
    return [f"m={n} n={n} k={n}" for n in sides]


TABLE = [
    *rows("triad", CUB),
    *rows("dot", CUBLAS),
    *rows("gemv", CUBLAS),
    *rows("transpose", CUBLAS),
    *rows("histogram", CUB),
    *rows("prefix_sum", CUB),
    *rows("jacobi2d", COPY, sweeps=20),
    *rows("stencil3d", COPY),
    *rows("softmax", COPY),
    *rows("softmax", TORCH),
    *rows("black_scholes", COPY),
    *rows("black_scholes", TORCH),
    *rows("sgemm", CUBLAS, *cubes(4096, 1024, 4001)),
    *rows("dgemm", CUBLAS),
    *rows("min_plus", TUNED),
    *rows("nbody_reduce", TUNED),
    *rows("nbody", TUNED),
    *rows("scale", MEMCPY),
    *(row for name in "gemv_columns sgemm_nt sgemm_batch dgemm_tn".split() for row in rows(name, CUBLAS)),
    *(row for name in "gelu permute short_batch weighted_histogram".split() for row in rows(name, COPY)),
    *(row for name in "jacobi_change box27 gemv_in_order".split() for row in rows(name, COPY)),
    *rows("stencil3d", COPY, "n=767"),
    *rows("softmax", COPY, "rows=200000 n=1001", "rows=8192 n=32000"),
    *rows("heat3d", COPY, sweeps=10),
    *rows("mandelbrot", PLAIN),
    *rows("bfs_levels", PLAIN, "n=100003 source=17", "n=8000003 source=17"),
    *rows("cg_csr", PLAIN, "n=20000 maxit=200 tol=1e-10", "n=4000000 maxit=200 tol=1e-10"),
    *rows("compact", PLAIN, "n=1000003 threshold=0.3", "n=100000003 threshold=0.3"),
    *rows("floyd_warshall", PLAIN, "n=201 density=4", "n=2048 density=4"),
    *rows("layer_norm", PLAIN, "rows=513 cols=768 eps=0.00001", "rows=65536 cols=768 eps=0.00001"),
    *rows("lj_cells", PLAIN, "m=18 spacing=1.2 cutoff=2.5", "m=80 spacing=1.2 cutoff=2.5"),
    *rows("magicfilter", PLAIN, "n1=48 n2=51 n3=62", "n1=248 n2=264 n3=260"),
    *rows("monte_carlo", PLAIN, "paths=40001 steps=16 seed=1 sigma=0.3", "paths=8000000 steps=16 seed=1 sigma=0.3"),
    *rows("sem_stiffness", PLAIN, "ez=9 ey=10 ex=11", "ez=64 ey=64 ex=64"),
    *rows("wave2d", PLAIN, "ny=200 nx=301 steps=100 courant=0.5", "ny=8000 nx=8001 steps=20 courant=0.5"),
]
