"""Write one small table in every format, with the programs that users have.

Run it in this folder, with pandas, pyarrow, openpyxl and SciPy, and zstd on the PATH.
"""

import bz2
import decimal
import lzma
import subprocess
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import scipy.sparse

TABLE = pd.DataFrame(
    {
        "when": pd.to_datetime(["2024-01-31", "2024-02-01 06:00", "1969-12-31"], format="mixed"),
        "price": [1234.5, None, -0.1],
        "count": [3, -4, 5],
        "member": [True, False, True],
        "colour": ["red", "café", None],
        "kind": ["a", "b", "a"],
    }
)
X = np.array([[1.5, 0, 2, 0], [0, -3, 0, 4], [5, 0, 0, 0.25]])
Y = np.array([7, 3, 7])


def write_tables() -> None:
    TABLE.to_csv("table.csv", index=False)
    text = Path("table.csv").read_bytes()
    Path("table.bz2").write_bytes(bz2.compress(text))
    Path("table.xz").write_bytes(lzma.compress(text))
    subprocess.run(["zstd", "-qf", "table.csv", "-o", "table.zst"], check=True)

    indexed = TABLE.set_axis(pd.Index([9, 4, 7], name="id"))
    indexed.astype({"colour": "category"}).to_parquet("pandas.parquet")
    prices = [decimal.Decimal("1234.50"), None, decimal.Decimal("-0.10")]
    spark = pa.Table.from_pandas(TABLE.assign(price=prices), preserve_index=False)
    pq.write_table(
        spark,
        "spark.parquet",
        use_deprecated_int96_timestamps=True,
        row_group_size=2,
        compression="zstd",
    )
    types = {
        "day": pa.array([19753, -1], pa.date32()),
        "big": pa.array([2**32 - 1, 1], pa.uint32()),
        "half": pa.array(np.array([1.5, -2], np.float16)),
        "list": [[1, 2], []],
        "y": pa.array([1, 2], pa.int8()),
    }
    pq.write_table(pa.table(types), "types.parquet")

    with pd.ExcelWriter("table.xlsx") as book:
        TABLE.to_excel(book, sheet_name="Sales", index=False, startrow=2, startcol=1)
        pd.DataFrame({"x": [1, 2], "y": ["u", "v"]}).to_excel(book, sheet_name="Other")
    book = openpyxl.load_workbook("table.xlsx")
    book["Sales"]["A1"] = "Sales by day"
    book["Sales"]["C4"].number_format = "#,##0"  # shows fewer digits than it holds
    book.create_sheet("Empty", 0)
    book.save("table.xlsx")


def write_arrays() -> None:
    np.save("c.npy", X)
    np.save("fortran.npy", np.asfortranarray(X, dtype=">f4"))
    np.save("cube.npy", np.asfortranarray(X.reshape(3, 2, 2), dtype="f2"))
    np.save("labels.npy", Y.astype("i2"))
    np.save("objects.npy", np.array([None, 1]))
    np.savez("xy.npz", X, Y)
    np.savez("objects.npz", X=X, y=Y.astype(object))
    np.savez_compressed("split.npz", x_train=X, y_train=Y.astype(str), x_test=X, y_test=Y * 0)
    for form in ("csr", "csc", "dia"):
        scipy.sparse.save_npz(f"{form}.npz", scipy.sparse.csr_array(X).asformat(form))
    rows, columns = [2, 0, 1, 1, 0, 2, 2], [3, 2, 3, 1, 0, 0, 0]  # unsorted, and (2, 0) twice
    coo = scipy.sparse.coo_array(([0.25, 2, 4, -3, 1.5, 2, 3], (rows, columns)))
    scipy.sparse.save_npz("coo.npz", coo)


if __name__ == "__main__":
    write_tables()
    write_arrays()
