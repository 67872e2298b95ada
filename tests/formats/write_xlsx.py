"""Saves table.csv as a workbook whose second sheet has the table under a title."""

import csv
import datetime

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
