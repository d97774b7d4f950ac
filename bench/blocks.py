"""Time Gram blocks at 784 columns beside OpenBLAS's float32 product, on one thread.

Both lay out their rows and fill a whole square, and both count 2 * 784 operations for each
value. Ours also converts from float64, and adds the lengths and the exponential.
"""

import math
import os
import random
import re
import sys
import time
from array import array
from collections.abc import Callable
from ctypes import CDLL, c_char_p, c_float, c_void_p
from functools import partial
from pathlib import Path
from statistics import median

from cases import HERE, PIXELS
from contenders import execute, peer_library
from harness import interleave, options, workspace
from results import OURS

SIZES = (256, 4096)  # those of BenchmarkBlocks
CALLS = 2  # in one run
ROW_MAJOR, PLAIN, TRANSPOSED = 101, 111, 112  # of cblas.h


def openblas() -> CDLL:
    """Load OpenBLAS on one thread, and let it choose its kernel and its block sizes."""
    for name in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):
        os.environ.pop(name, None)
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    library = CDLL(peer_library("libopenblas"))
    if library.openblas_get_num_threads() != 1:
        sys.exit("OpenBLAS runs on more than one thread")
    library.openblas_get_config.restype = library.openblas_get_corename.restype = c_char_p
    return library


def sgemm(library: CDLL, x: "array[float]", layout: int) -> float:
    """The seconds to multiply the rows x by the same numbers, as rows or as columns."""
    n = len(x) // PIXELS
    product = array("f", [0]) * (n * n)
    stride = PIXELS if layout == TRANSPOSED else n
    a, c = (c_void_p(each.buffer_info()[0]) for each in (x, product))
    shape = (ROW_MAJOR, PLAIN, layout, n, n, PIXELS)
    multiply = partial(
        library.cblas_sgemm, *shape, c_float(1), a, PIXELS, a, stride, c_float(0), c, n
    )
    multiply()  # warms up, as ours does
    start = time.perf_counter()
    for _ in range(CALLS):
        multiply()
    seconds = (time.perf_counter() - start) / CALLS

    column = x[:PIXELS] if layout == TRANSPOSED else x[::n]
    expected = sum(u * v for u, v in zip(x[-PIXELS:], column, strict=True))
    if not math.isclose(product[-n], expected, rel_tol=1e-4):
        sys.exit(f"OpenBLAS gives {product[-n]} for {expected}")
    return seconds


def blocks(binary: Path, rows: int) -> float:
    """The seconds for the Gram matrix. The Go benchmark checks its values."""
    flags = (f"-test.bench=^BenchmarkBlocks$/^{rows}$", f"-test.benchtime={CALLS}x")
    output = execute(binary, "-test.run=^$", "-test.cpu=1", *flags).output
    return float(re.findall(r"(\S+) ns/op", output)[0]) / 1e9


def main() -> None:
    parser = options(__doc__)
    parser.set_defaults(repeats=9)
    args = parser.parse_args()
    rows = SIZES[0] if args.rows and args.rows < SIZES[1] else SIZES[1]
    library, rng = openblas(), random.Random(1)
    x = array("f", (rng.random() for _ in range(rows * PIXELS)))
    with workspace(args.keep) as folder:
        binary = folder / "gram.test"
        execute("go", "test", "-C", HERE.parent, "-c", "-o", binary, "./internal/engine/gram")
        contenders: dict[str, Callable[[], float]] = {
            OURS: partial(blocks, binary, rows),
            "OpenBLAS, A B'": partial(sgemm, library, x, TRANSPOSED),
            "OpenBLAS, A B": partial(sgemm, library, x, PLAIN),
        }
        runs = interleave(contenders, args.repeats)

    print(library.openblas_get_config().decode())
    print(f"Its kernel is {library.openblas_get_corename().decode()}.")
    print(f"\n{f'{rows} x {rows} x {PIXELS}':<20}{'GFLOP/s':>9}{'runs':>6}")
    speeds = {name: 2e-9 * rows**2 * PIXELS / median(each) for name, each in runs.items()}
    for name, speed in speeds.items():
        print(f"  {name:<18}{speed:9.1f}{args.repeats:6}")
    share = speeds.pop(OURS) / max(speeds.values())
    print(f"  {'ours / best':<18}{share:9.0%}")


if __name__ == "__main__":
    main()
