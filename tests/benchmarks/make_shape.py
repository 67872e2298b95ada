"""Writes a table of one of the shapes that `shapes` times: make_shape.py SHAPE ROWS COLUMNS FILE"""

import sys

import numpy as np
import polars as pl

shape, rows, width, file = sys.argv[1], int(sys.argv[2]), int(sys.argv[3]), sys.argv[4]
draw = np.random.default_rng(7)
numbers = draw.normal(size=(width, rows)).round(0 if shape == "tied" else 4)
if shape == "sorted":
    numbers.sort()
levels = max(10, rows // 10) if shape == "categories" else 6
kinds = draw.integers(levels, size=(2, rows))
signal = abs(numbers[0]) + numbers[1] * (kinds[0] % 2) + draw.normal(size=rows) / 2
classes = 100 if shape == "classes" else 2

table = pl.DataFrame({f"x{i}": cells for i, cells in enumerate(numbers)} | {"k0": kinds[0], "k1": kinds[1]})
table = table.with_columns(pl.format("v{}", name).alias(name) for name in ("k0", "k1"))
if shape == "missing":
    table = table.select(pl.when(pl.Series(draw.random(rows) < 0.5)).then(name).alias(name) for name in table.columns)
table = table.with_columns(weight=draw.uniform(0.2, 3, rows).round(3), number=signal.round(4))
table = table.with_columns(label=pl.format("c{}", pl.Series(signal.argsort().argsort() * classes // rows)))
table.write_csv(file)
