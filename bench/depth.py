"""What depth gains once each column's scale is learned, on the tables of accuracy.py.

It needs only Go and KERNWRIGHT_DATA. The errors are of rows held out from the training files.
"""

import re
import sys
from statistics import geometric_mean

from cases import HERE
from contenders import execute

DEPTHS = (1, 2, 3)


def held_out_errors() -> dict[str, dict[int, float]]:
    """Each table's error at each depth, from package auto's benchmark."""
    flags = ("-run", "^$", "-bench", "^BenchmarkDepth$", "-benchtime", "1x")
    output = execute("go", "test", "-C", HERE.parent, "./auto", *flags).output
    return {
        table: {int(d): float(rmse) for rmse, d in re.findall(r"(\S+) rmse-depth-(\d)", figures)}
        for table, figures in re.findall(r"^BenchmarkDepth/(\w+)(.*)", output, re.MULTILINE)
    }


def main() -> None:
    errors = held_out_errors()
    if not errors:
        sys.exit("set KERNWRIGHT_DATA to a folder that holds accuracy/")
    for table, error in errors.items():
        ratios = (f"{error[depth] / error[0]:.3f}" for depth in DEPTHS)
        print(f"{table:<12}{error[0]:<10.4g}", *ratios)
    for depth in DEPTHS:
        gains = [error[depth] / error[0] for error in errors.values()]
        wins = sum(ratio < 1 for ratio in gains)
        print(f"depth {depth} over 0: {geometric_mean(gains):.3f}, lower on {wins} of {len(gains)}")


if __name__ == "__main__":
    main()
