#!/usr/bin/env python3
"""Stores awkward tables in a database's own types, trains on what it exports, and compares its SQL with `predict`.

Usage: natural_types.py ASSAY sqlite|postgresql
"""

import random
import sys
from pathlib import Path

from engines import Rows, assay, execute, rows_of, same, store, workplace

ENGINE = sys.argv[2]
SEEDS = range(6)
COLUMNS = {
    "flag": ("BOOLEAN", ["1", "0"]),
    "single": ("REAL", ["0.1", "0.2", "0.3", "0.4", "0.7", "1.1", "-99.9", "1e-05"]),
    "amount": ("NUMERIC(8, 2)", ["1.10", "2.50", "100", "-3.07", "0", "12345.67"]),
    "level": ("NUMERIC(4, 2)", ["1", "2.5", "10", "0.3"]),
    "ratio": ("DOUBLE PRECISION", ["1", "2", "0.1", "100"]),
    "code": ("CHAR(6)", ["a", "B", "007", "7", "ab c", "Да"]),
    "version": ("TEXT", ["4.2.0", "4.2", "10.0.0.10", "10.0.0.1", "0.01-0.50", "0.01-0.5", "4.20"]),
    "answer": ("VARCHAR(9)", ["Yes", "yes ", "YES", "no", "#n/a", "N/A", "it's\\", " "]),
    "day": ("DATE", ["1969-12-31", "2000-02-29", "2024-03-01", "2024-03-02", "2024-03-04"]),
    "stamp": ("TIMESTAMP", ["2024-03-01 00:00:00", "2024-03-01 08:30:15", "2024-03-01 08:30:16"]),
    "clock": ("TIME", ["00:00:00", "08:30:00", "12:45:10", "23:59:59"]),
}
PIPELINES = "{a: [cart], b: [naive-bayes], c: [logistic], d: [ripper], e: [{random-forest: {trees: 3}}]}"
NOMINAL = ["level", "ratio"]


def make_rows(draw: random.Random, names: list[str]) -> Rows:
    """Every value of every column has an effect on the class, so that a misread one changes an answer."""
    effects = {(name, cell): draw.gauss(0, 1) for name in names for cell in COLUMNS[name][1] + [""]}
    rows = []
    for _ in range(400):
        cells = ["" if draw.random() < 0.08 else draw.choice(COLUMNS[name][1]) for name in names]
        rows.append(cells + [sum(effects[pair] for pair in zip(names, cells)) + draw.gauss(0, 0.5)])
    middle = sorted(row[-1] for row in rows)[len(rows) // 2]
    return [[*map(str, row[:-1]), "high" if row[-1] > middle else "low"] for row in rows]  # type: ignore[operator]


def disagreements(seed: int) -> int:
    draw = random.Random(seed)
    names = list(COLUMNS) if seed == 0 else draw.sample(list(COLUMNS), 4)
    store(ENGINE, {name: COLUMNS[name][0] for name in names} | {"y": "TEXT"}, make_rows(draw, names))
    Path("t.csv").write_text(execute(ENGINE, "SELECT * FROM data;"))
    types = ", ".join(f"{name}: nominal" for name in NOMINAL if name in names)
    data = f"{{file: t.csv, target: y, missing: [-99.9], types: {{{types}}}}}"
    Path("e.yaml").write_text(f"{{data: {data}, pipelines: {PIPELINES}, evaluate: {{split: none}}}}")
    assay("run", "e.yaml", "--out", "out")
    count = 0
    for model in sorted(map(str, Path("out/t").glob("*.model.json"))):
        ours = rows_of(assay("predict", model, "t.csv"))
        theirs = rows_of(execute(ENGINE, assay("export", model, "--as", "sql", "--dialect", ENGINE)))
        wrong = [(line, a, b) for line, (a, b) in enumerate(zip(ours, theirs, strict=True)) if not all(map(same, a, b))]
        if wrong:
            print(f"seed {seed}, {names}, {model}: {len(wrong)} rows differ, such as {wrong[0]}")
        count += len(wrong)
    return count


with workplace(ENGINE):
    total = sum(map(disagreements, SEEDS))
sys.exit(1 if total else 0)
