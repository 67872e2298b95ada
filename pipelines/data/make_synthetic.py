#!/usr/bin/env python3
"""Writes the synthetic tables of the examples, beside this file."""

import random
from pathlib import Path

draw = random.Random(1)


def buyer() -> str:
    age, cars = draw.randint(22, 75), draw.choice([0, 1, 1, 2, 2, 3])
    region, commute = draw.choice(["Europe", "North America", "Pacific"]), draw.choice([1, 2, 5, 10, 20])
    income = draw.randint(2, 15) * 10_000
    keen = [commute <= 5, age <= 50, region == "Pacific" and age <= 43, False][cars]
    return f"{age},{cars},{region},{commute},{income},{'yes' if draw.random() < (0.85 if keen else 0.12) else 'no'}"


def point() -> str:
    x = draw.uniform(0, 6)
    return f"{x:.3f},{abs(x - 3) + draw.gauss(0, 0.1):.3f}"


def basket() -> str:
    stock = "bread milk eggs apples coffee pasta beer tea rice cheese".split()
    items = {item for item in stock if draw.random() < 0.25}
    for item, companion in [("pasta", "tomato sauce"), ("beer", "crisps"), ("bread", "butter")]:
        if draw.random() < (0.7 if item in items else 0.05):
            items.add(companion)
    return ",".join(sorted(items or {"milk"}))


for name, header, row, count in [
    ("bike-buyers.csv", ["age,cars,region,commute,income,buys"], buyer, 2000),
    ("two-lines.csv", ["x,y"], point, 400),
    ("shop.baskets", list[str](), basket, 2000),
]:
    Path(__file__).with_name(name).write_text("\n".join([*header, *(row() for _ in range(count))]) + "\n")
