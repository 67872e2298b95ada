"""Saves table.csv as a workbook whose second sheet has the table under a title, and a few odd workbooks."""

import csv
import datetime
import re
import zipfile

import openpyxl

book = openpyxl.Workbook()
book.active.append(["notes"])
sheet = book.create_sheet("Data")
sheet["B1"] = "A survey"
with open("table.csv") as file:
    for line, row in enumerate(csv.reader(file)):
        cells: list[object] = list(row)
        if line > 0:
            cells = [float(row[0]) if row[0] else None, datetime.date.fromisoformat(row[1]), *row[2:]]
        for column, cell in enumerate(cells):
            sheet.cell(line + 3, column + 2, cell)
book.save("table.xlsx")
sheet["B4"] = "=1+1"
book.save("uncached.xlsx")

shares = openpyxl.Workbook()
for pair in [("x", "y"), (0.07, "a"), (0.267, "b"), (0.5, "b")]:
    shares.active.append(pair)
    shares.active.cell(shares.active.max_row, 1).number_format = "0.0%"
shares.save("percent.xlsx")

# As XlsxWriter saves a formula.
with zipfile.ZipFile("uncached.xlsx") as source, zipfile.ZipFile("zeros.xlsx", "w") as zeros:
    for part in source.namelist():
        content = source.read(part.replace("sheets/sheet1", "sheets/sheet2"))
        zeros.writestr(part, re.sub(rb"<v ?/>|<v></v>", b"<v>0</v>", content))

awkward = openpyxl.Workbook()
awkward.active.append(["region", None, None, "at", "note"])
for i in range(6):
    awkward.active.append([{0: "north", 5: "south"}.get(i), None, None, datetime.time(8 + i, 30), "a_x0009_b"])
awkward.active.merge_cells("A2:A6")
awkward.active.row_dimensions[7].hidden = True
awkward.save("awkward.xlsx")

with zipfile.ZipFile("awkward.xlsx") as source, zipfile.ZipFile("moved.xlsx", "w") as moved:
    for part in source.namelist():
        content = source.read(part).replace(b"workbook.xml", b"book.xml")
        moved.writestr(part.replace("workbook.xml", "book.xml"), content)
