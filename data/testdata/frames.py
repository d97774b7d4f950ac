"""Save one frame in three formats, and a table of embeddings, as a user of pandas would.

Run it in this folder, with pandas, pyarrow and openpyxl.
"""

import csv

import numpy as np
import pandas as pd

ROWS = 60


def write_frame(rng: np.random.Generator) -> None:
    frame = pd.DataFrame(
        {
            "code": rng.choice(["042", "42", "007"], ROWS),
            "day": pd.Timestamp("2024-01-31") + pd.to_timedelta(rng.integers(0, 9999, ROWS), "h"),
            "wait": pd.to_timedelta(rng.integers(0, 200_000, ROWS), "s"),
            "size": rng.normal(size=ROWS).round(2).astype(np.float32),
            "member": rng.random(ROWS) < 0.5,
            "region": rng.choice(["NA", "EU"], ROWS),
        }
    )
    frame["label"] = 2**60 + (frame["code"] == "042") + (frame["wait"] > pd.Timedelta(days=1))
    for row, column in enumerate(["code", "day", "wait", "size"]):
        frame.loc[row::20, column] = None
    frame.to_csv("frame.csv", index=False, quoting=csv.QUOTE_NONNUMERIC)
    frame.to_parquet("frame.parquet")
    # A sheet holds so long an integer only as text.
    frame.astype({"label": str}).to_excel("frame.xlsx", index=False)


def write_embeddings(rng: np.random.Generator) -> None:
    vectors = rng.normal(size=(2 * ROWS, 4)).astype(np.float32)
    topics = np.where(vectors[:, 0] > vectors[:, 1], "cats", "dogs")
    pd.DataFrame({"topic": topics, "embedding": list(vectors)}).to_parquet("embeddings.parquet")


if __name__ == "__main__":
    write_frame(np.random.default_rng(1))
    write_embeddings(np.random.default_rng(2))
