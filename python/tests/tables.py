"""Tables for the tests, and the command line to check answers against."""

import io
import json
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd

from kernwright._program import program

REPOSITORY = Path(__file__).parents[2]


def command(*arguments):
    """Run kernwright, and return what it prints."""
    done = subprocess.run([program(), *map(str, arguments)], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def command_json(*arguments):
    return json.loads(command(*arguments, "--json"))


def command_numbers(*arguments):
    return np.loadtxt(io.StringIO(command(*arguments)))


def shops(rows, seed=0):
    """Return a frame with a column of each usual type, and a target that depends on them all."""
    random = np.random.default_rng(seed)
    area = random.normal(80, 20, rows)
    city = random.choice(["Oslo", "Lima", "Pune"], rows)
    days = random.integers(0, 700, rows)
    hours = random.integers(1, 100, rows)
    staff = random.integers(1, 9, rows)
    late = random.random(rows) < 0.5
    sales = area + 20 * (city == "Lima") + days / 20 + hours / 5 + 3 * staff + 10 * late
    frame = pd.DataFrame(
        {
            "area": area,
            "city": city,
            "opened": pd.Timestamp("2020-01-01") + pd.to_timedelta(days, "D"),
            "wait": pd.to_timedelta(hours, "h"),
            "staff": pd.array(staff, dtype="Int64"),
            "late": pd.array(late, dtype="boolean"),
        }
    )
    return frame.mask(random.random(frame.shape) < 0.04), pd.Series(sales, name="sales")


def grades(sales):
    return pd.cut(sales, [-np.inf, 125, 145, np.inf], labels=["low", "mid", "high"]).astype(str)


def blobs(rows, classes=3, seed=0):
    """Return rows of numbers on unlike scales, their classes, and a number to predict."""
    random = np.random.default_rng(seed)
    z = random.normal(size=(rows, 4))
    target = np.sin(z[:, 0]) + z[:, 1] * z[:, 2] / 2
    cuts = {2: [0], 3: [-0.4, 0.4]}[classes]
    return z * [1, 2, 0.5, 1] + [0, 3, 0, -1], np.digitize(target, cuts), target
