"""Write small workbooks with the programs that users have.

Run it in this folder, with pandas, openpyxl and XlsxWriter.
"""

import datetime as dt

import openpyxl
import pandas as pd
import xlsxwriter
from openpyxl.utils.datetime import MAC_EPOCH

ROW = [
    "042",
    "NA",
    True,
    0.1,
    dt.date(2024, 1, 31),
    dt.datetime(1999, 12, 31, 23, 59, 59, 750_000),
    dt.time(18),
    dt.timedelta(hours=36),
]


def write_types() -> None:
    for name, iso_dates in (("openpyxl-1904", False), ("openpyxl-iso", True)):
        book = openpyxl.Workbook(iso_dates=iso_dates)
        book.epoch = MAC_EPOCH
        book.active.append(ROW)
        book.save(f"{name}.xlsx")
    with xlsxwriter.Workbook("xlsxwriter.xlsx") as book:
        sheet = book.add_worksheet()
        codes = ["@", "@", "0", "0%", "yyyymmdd", "m/d h:mm", "h:mm AM/PM", "[h]:mm"]
        for column, (value, code) in enumerate(zip(ROW, codes, strict=True)):
            sheet.write(0, column, value, book.add_format({"num_format": code}))


def write_frames() -> None:
    frame = pd.DataFrame(
        {"region": list("nnnss"), "shop": list("aabbb"), "day": [1, 2, 1, 1, 2], "x": range(5)}
    )
    frame.set_index(["region", "shop", "day"]).to_excel("multi-index.xlsx")
    frame.groupby("region")[["day", "x"]].agg(["min", "max"]).to_excel("multi-columns.xlsx")
    errors = pd.DataFrame({"x": [1, "#DIV/0!", 3, 4], "y": list("aabb")})
    errors.to_excel("errors.xlsx", engine="openpyxl", index=False)
    formulas = pd.DataFrame({"x": [1, 2], "twice": ["=2*A2", "=2*A3"], "y": ["a", "b"]})
    for engine in ("openpyxl", "xlsxwriter"):
        formulas.to_excel(f"formulas-{engine}.xlsx", engine=engine, index=False)


if __name__ == "__main__":
    write_types()
    write_frames()
