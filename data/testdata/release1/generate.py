"""Write files that the first release read in its own way.

Run it in this folder, with pyarrow and XlsxWriter. Each NAME.kw is that release's model of the
file, and any NAME.want its predictions. They must never be rewritten.
"""

import uuid
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import xlsxwriter

CLASSES = [0, 1, 2] * 4
LABELS = ["abc"[k] for k in CLASSES]

uuids = [uuid.uuid5(uuid.NAMESPACE_OID, label).bytes for label in LABELS]
pq.write_table(pa.table({"shop": pa.array(uuids, pa.uuid()), "y": LABELS}), "uuid.parquet")
pq.write_table(pa.table({"flags": [bytes([1 + k]) for k in CLASSES], "y": LABELS}), "bytes.parquet")

for name, is_1904 in (("serial", False), ("serial1904", True)):
    with xlsxwriter.Workbook(f"{name}.xlsx", {"date_1904": is_1904}) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["day", "y"])
        days = [44000 + 100 * k + i for i, k in enumerate(CLASSES)]
        sheet.write_column(1, 0, days, book.add_format({"num_format": "yyyymmdd"}))
        sheet.write_column(1, 1, LABELS)

rows = [f"{i}.5,{['café', 'thé', 'crème'][k]},{LABELS[i]}\n" for i, k in enumerate(CLASSES)]
Path("latin.csv").write_text("x,drink,y\n" + "".join(rows), encoding="cp1252")
Path("marks.csv").write_text('x,y\n1.5,BUY\n2,BUY\n3,NA\n8,SELL\n9,SELL\n4,"NA"\n')
