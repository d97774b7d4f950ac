"""Measure `compress` against the full models, and `grow` against Nystroem features."""

import argparse
import json
import os
import sys
import tempfile
from pathlib import Path

import numpy as np
from sklearn.datasets import load_svmlight_files
from sklearn.kernel_approximation import Nystroem

from cases import CASES, HERE, Case, prepare
from contenders import execute, kernwright_data, kernwright_train
from network import letter_network

COMPRESSED = {"letter": 350, "fashion20k": 440, "elevators": 128, "pol": 120, "kin40k": 1000}
NETWORK_ATOMS = 128
GROWN = {"elevators": 100, "pol": 100, "kin40k": 500}
PARTS = ("rows", "compress", "network", "grow")


def score(binary: Path, case: Case, model: Path, work: Path) -> float:
    """The RMSE or the accuracy on the test file."""
    test = kernwright_data(case, work / "test")
    report = json.loads(execute(binary, "eval", model, *test, "--json", "--quiet").output)
    return float(report["rmse" if case.regression else "accuracy"])


def differences(binary: Path, case: Case, full: Path, small: Path, work: Path) -> float:
    """The RMS difference, or the share of different labels, on the test file."""
    test = kernwright_data(case, work / "test")
    a, b = (
        np.array(execute(binary, "predict", m, *test, "-q").output.split()) for m in (full, small)
    )
    if case.regression:
        return float(np.sqrt(np.mean((a.astype(float) - b.astype(float)) ** 2)))
    return float(np.mean(a != b))


def compress(binary: Path, case: Case, full: Path, atoms: int, work: Path) -> None:
    """Compress on the training rows, and print what that costs and gains."""
    small, rows = work / "small.kw", kernwright_data(case, work / "train")
    flags = ("--atoms", str(atoms), "-o", str(small), "--json", "--quiet")
    run = execute(binary, "compress", full, "--data", *rows, *flags)
    report = json.loads(run.output)
    print(
        f"compress {case.name} {full.suffix}: {report['atoms_before']} to {report['atoms']} atoms"
        f" in {run.seconds:.0f} s and {run.peak_bytes / 1e6:.0f} MB;"
        f" test score {score(binary, case, full, work):.5f}"
        f" to {score(binary, case, small, work):.5f};"
        f" {report['speedup']['batch']:.1f} times faster, {report['speedup']['row']:.1f} for a row;"
        f" apart by {report['trials'][0]['loss']:.4f} on held-out training rows"
        f" and {differences(binary, case, full, small, work):.4f} on the test rows",
        flush=True,
    )


def nystroem(work: Path, features: int, rate: float) -> tuple[float, float]:
    """The best test RMSE over ridges and over rates near the given one, and its rate."""
    x, y, x_test, y_test = load_svmlight_files([work / "train", work / "test"])
    x, x_test = x.toarray(), x_test.toarray()

    def best_ridge(gamma: float) -> float:
        mapping = Nystroem(gamma=gamma, n_components=features, random_state=0).fit(x)
        z, z_test = mapping.transform(x), mapping.transform(x_test)
        centre = z.mean(axis=0)
        z -= centre
        values, vectors = np.linalg.eigh(z.T @ z)
        along, z_test = vectors.T @ (z.T @ y), (z_test - centre) @ vectors
        fits = (z_test @ (along / (values + ridge)) for ridge in 10.0 ** np.arange(-9, 2))
        return min(float(np.sqrt(np.mean((fit + y.mean() - y_test) ** 2))) for fit in fits)

    errors = {rate: best_ridge(rate)}
    while True:  # until the best rate has both its neighbours
        best = min(errors, key=errors.__getitem__)
        untried = [gamma for gamma in (best / 2, best * 2) if gamma not in errors]
        if not untried:
            return errors[best], best
        errors[untried[0]] = best_ridge(untried[0])


def grow(binary: Path, case: Case, atoms: int, work: Path) -> None:
    """Grow at the defaults, beside four times as many Nystroem features."""
    model = work / "grown.kw"
    flags = ("--task", "regress", "--atoms", str(atoms), "-o", str(model), "--quiet")
    run = execute(binary, "grow", work / "train", *flags)
    assert case.rate is not None
    theirs, rate = nystroem(work, 4 * atoms, case.rate)
    print(
        f"grow {case.name}: {atoms} atoms in {run.seconds:.0f} s,"
        f" test RMSE {score(binary, case, model, work):.5f};"
        f" {4 * atoms} Nystroem features {theirs:.5f} at rate {rate}",
        flush=True,
    )


def grow_on_many_rows(binary: Path, work: Path) -> None:
    """Grow 200 atoms on a noisy wave in ten columns."""
    table, rng, block = work / "wave.csv", np.random.default_rng(1), 10_000
    for rows in (250_000, 500_000, 1_000_000):
        with table.open("w") as file:
            for _ in range(rows // block):
                x = rng.uniform(-1, 1, size=(block, 10))
                y = np.sin(2 * x[:, :5] * x[:, 5:]).sum(axis=1) + 0.1 * rng.normal(size=block)
                np.savetxt(file, np.column_stack([x, y]), fmt="%.6f", delimiter=",")
        run = execute(
            binary, "grow", table, "--atoms", "200", "-o", work / "wave.kw", "--json", "-q"
        )
        print(
            f"grow {rows} rows: {run.seconds:.1f} s, {run.peak_bytes / 1e6:.0f} MB,"
            f" training RMSE {json.loads(run.output)['path'][-1]['train_rmse']:.4f} (noise 0.1)",
            flush=True,
        )


def main() -> None:
    """Build Kernwright, and print a line for each measurement."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--cases", nargs="+", choices=COMPRESSED, default=COMPRESSED)
    parser.add_argument("--fashion", type=Path, default=Path("/usr/share/datasets/fashion-mnist"))
    parser.add_argument("--keep", type=Path, help="a folder that keeps the full models")
    args = parser.parse_args()
    if "KERNWRIGHT_DATA" not in os.environ:
        sys.exit("set KERNWRIGHT_DATA to the folder that docs/performance.md describes")
    data = Path(os.environ["KERNWRIGHT_DATA"])
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        binary, keep = work / "kernwright", args.keep or work
        execute("go", "build", "-C", HERE.parent, "-o", binary, "./cmd/kernwright")
        if "rows" in args.parts:  # first, since a child's peak memory starts from ours
            grow_on_many_rows(binary, work)
        for name in args.cases if {"compress", "network"} & set(args.parts) else ():
            case, full = CASES[name], keep / f"{name}.kw"
            prepare(case, data, args.fashion, work)
            if "compress" in args.parts:
                if not full.exists():
                    kernwright_train(binary, case, work, 8 << 30)
                    full.write_bytes((work / "model.kw").read_bytes())
                compress(binary, case, full, COMPRESSED[name], work)
            if "network" in args.parts and name == "letter":
                compress(
                    binary, case, letter_network(data, keep / "letter.npz"), NETWORK_ATOMS, work
                )
        for name in GROWN if "grow" in args.parts else ():
            if name in args.cases:
                prepare(CASES[name], data, args.fashion, work)
                grow(binary, CASES[name], GROWN[name], work)


if __name__ == "__main__":
    main()
