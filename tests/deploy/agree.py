#!/usr/bin/env python3
"""Checks that every trainer's exported model answers as `assay predict` does, on missing cells and new categories.

Usage: agree.py ASSAY sqlite|postgresql|mysql|sqlserver|pmml
MySQL is reached through mysql with its usual settings. SQL Server's queries are only parsed. For those and for PMML,
run this with `checkers`.
"""

import csv
import io
import json
import random
import subprocess
import sys
from pathlib import Path

from engines import Rows, assay, execute, quoted, rows_of, same, store, workplace

ENGINE = sys.argv[2]
INPUTS = ["x", 'a"b', "O'Brien", "grade", "day"]
if ENGINE == "pmml":
    INPUTS = ["x", 'a"b', "O'Brien", "prediction"]
BOTH = ["baseline", "cart", "bayesian-tree", "small-tree", "additive", "{random-forest: {trees: 5}}", "cart, to-rules"]
CLASSES = ["id3", "c45, error-based", "{optimal-tree: {max-depth: 2}}", "kora", "all-rules", "ripper"]
CLASSES += ["naive-bayes", "{naive-bayes: {smoothing: 0}}", "lda", "logistic", "merge-rare, mdl, logistic"]
CLASSES += ["{equal-width: {missing-bin: true}}, cart, shrink", "{given-rules: {rules: [if x > 3 then yes]}}"]
CLASSES += ["polynomial, logistic"]
NUMBERS = ["linear-regression", "impute, {polynomial: {interactions: true}}, linear-regression", "model-tree, m5"]


FORMULAS = {
    "a": "ln(x) / (x - 3) + sqrt(abs(x))^3 - x^-0.5",
    "b": f"if(\"O'Brien\" in ('Yes', 'aa') or not x < 4 and {INPUTS[3]} >= 'mid', 'big', x is missing, 'none')",
    "c": "min(x, 2, exp(-x)) * coalesce(max(x, 3), -1) + above(x, 1, 4) - below(x, 2) + (x != 3)",
}
BOTH += ["small-formula", "small-rules", "{boosted-trees: {max-rounds: 10}}"]
DERIVE = json.dumps({"derive": {"columns": FORMULAS}})
BOTH += [f"{DERIVE}, cart", f"impute, {DERIVE}, additive", "standardize, cart", "pca, cart", "date-parts, small-tree"]
POWERS = json.dumps({"derive": {"columns": {"huge": "x^(150 * (x - 2))", "whole": "(x - 3)^if(x > 2, -1, x)"}}})
BOTH += [f"{POWERS}, {{select: {{columns: [huge, whole]}}}}, {{cart: {{min-leaf: 20}}}}"]
BOTH += ["{bagging: {models: 3, base: [equal-width, {cart: {max-depth: 3}}]}}"]
CLASSES += [f"{DERIVE}, logistic", "equal-frequency, merge-rare, woe, logistic", "standardize, smote, logistic"]
CLASSES += ["undersample, {bagging: {models: 3, base: [mdl, naive-bayes]}}", "kora, calibrate", "lda, calibrate"]
NUMBERS += [f"{DERIVE}, date-parts, linear-regression"]


def make_rows(seed: int, new: list[str]) -> Rows:
    draw = random.Random(seed)
    rows = []
    for _ in range(300):
        x, z, day = draw.gauss(3, 2), draw.randrange(2), draw.randint(1, 28)
        kind = draw.choice(["Yes", "YES", "Да", "</b>", "it's\\", "aa", "Aa"] + new)
        grade = draw.choice(["low", "mid", "high"] + new)
        signal = abs(x - 3) + z + (kind in ("Да", "aa")) + (grade == "high") + day / 14 + draw.gauss(0, 0.5)
        cells = [f"{x * (300 if new and z and day < 3 else 1):.3f}", str(z), kind, grade, f"2024-02-{day:02}"]
        cells = [draw.choice(["", "-999" if i == 0 else ""]) if draw.random() < 0.1 else c for i, c in enumerate(cells)]
        classes = ["yes" if signal > 4 else "no", "yes" if signal > 4.5 else "=1+1" if signal > 3 else "n'o"]
        rows.append(cells[: len(INPUTS)] + classes + [f"{signal:.3f}"])
    return rows


def save(name: str, rows: Rows) -> None:
    with open(name, "w") as file:
        csv.writer(file).writerows([INPUTS + ["two", "three", "number"]] + rows)


def in_mysql(columns: str, rows: Rows, query: str) -> Rows:
    cells = [[f"CONVERT(X'{cell.encode().hex()}' USING utf8mb4)" if cell else "NULL" for cell in r[:5]] for r in rows]
    setup = f"SET sql_mode = ANSI_QUOTES; CREATE TEMPORARY TABLE data({columns}); SET sql_mode = DEFAULT; "
    setup += "INSERT INTO data VALUES " + ", ".join(f"({', '.join(row)})" for row in cells) + ";"
    text = subprocess.check_output(["mysql", "-NBr", "--default-character-set=utf8mb4"], input=setup + query, text=True)
    return [list(line.split("\t")) for line in text.splitlines()]


def in_database(model: str, rows: Rows) -> Rows | None:
    query = assay("export", model, "--as", "sql", "--dialect", ENGINE)
    types = dict(zip(INPUTS, ["DOUBLE PRECISION", "INTEGER", "TEXT", "TEXT", "DATE"]))
    if ENGINE == "sqlserver":
        import sqlglot

        if not isinstance(sqlglot.parse_one(query, read="tsql"), sqlglot.exp.Select):
            raise ValueError(f"{model} is not one SELECT")
        return None
    if ENGINE == "mysql":
        return in_mysql(", ".join(f"{quoted(name)} {kind}" for name, kind in types.items()), rows, query)
    store(ENGINE, types, [row[: len(INPUTS)] for row in rows])
    return rows_of(execute(ENGINE, query))[1:]


def in_pmml(model: str, rows: Rows, header: list[str]) -> Rows | None:
    import pypmml

    try:
        document = assay("export", model, "--as", "pmml")
    except RuntimeError as refusal:
        if "cannot express" not in str(refusal):
            raise
        return None
    scorer = pypmml.Model.fromString(document)
    header = [scorer.outputNames[0], *header[1:]]  # An input has taken the usual name.
    records = [{name: float(c) if name == "x" else c for name, c in zip(INPUTS, row) if c} for row in rows]
    return [[str(answer[name]) for name in header] for answer in (scorer.predict(record) for record in records)]


def disagreements(target: str, pipelines: list[str], extra: str, rows: Rows) -> int:
    data = f"file: train.csv, target: {target}, use: {json.dumps(INPUTS)}, missing: {{x: -999}}{extra}"
    steps = ", ".join(f"p{i}: [{steps}]" for i, steps in enumerate(pipelines))
    types = f"types: {{{INPUTS[3]}: [low, mid, high]}}"
    Path("e.yaml").write_text(f"{{data: {{{data}, {types}}}, pipelines: {{{steps}}}, evaluate: {{split: none}}}}")
    assay("run", "e.yaml", "--out", "out")
    in_memory = list(csv.DictReader(open("out/train/predictions.csv")))
    count = 0
    for i, pipeline in enumerate(pipelines):
        model = f"out/train/p{i}.model.json"
        saved = csv.DictReader(io.StringIO(assay("predict", model, "train.csv")))
        wrong: list[object] = [(a, b) for a, b in zip(in_memory, saved) if a[f"p{i}"] != b["prediction"]]
        header, *ours = csv.reader(io.StringIO(assay("predict", model, "new.csv", "--raw")))
        theirs = in_pmml(model, rows, header) if ENGINE == "pmml" else in_database(model, rows)
        if theirs is not None:
            wrong += [(r, a, b) for r, a, b in zip(rows, ours, theirs, strict=True) if not all(map(same, a, b))]
        if wrong:
            print(f"{target} [{pipeline}]: {len(wrong)} rows differ, such as {wrong[0]}")
        count += len(wrong)
    return count


with workplace(ENGINE):
    new_rows = make_rows(2, ["unseen"])
    save("train.csv", make_rows(1, []))
    save("new.csv", new_rows)
    tasks = [("two", CLASSES, ""), ("three", CLASSES, ""), ("two", CLASSES, ", costs: {yes: {no: 3}}")]
    total = sum(disagreements(y, BOTH + own, extra, new_rows) for y, own, extra in tasks + [("number", NUMBERS, "")])
sys.exit(1 if total else 0)
