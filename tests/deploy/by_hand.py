#!/usr/bin/env python3
"""Works out each model's answers from its printed text alone, as a reader would, and compares them with `predict`.

Usage: by_hand.py ASSAY
"""

import csv
import math
import random
import re
import sys
from pathlib import Path

from engines import assay, rows_of, workplace

Row = dict[str, str]
CLASSES = ["cart, cost-complexity", "c45", "small-tree", "ripper", "small-rules", "kora", "cart, to-rules", "logistic"]
CLASSES += ["naive-bayes", "lda", "additive", "mdl, logistic", "baseline", "small-formula"]
NUMBERS = ["{cart: {max-depth: 4}}", "linear-regression", "model-tree, m5", "additive", "small-tree"]
NUMBERS += ["small-formula", "small-rules"]


def holds(test: str, row: Row) -> bool:
    if test in ("always", "(intercept)", "(all rows)"):
        return True
    if " and " in test:
        return all(holds(part, row) for part in test.split(" and "))
    name = next(word for word in re.findall(r"\w+", test) if word in row)
    cell = row[name]
    if test.endswith(" or missing)"):
        return not cell or holds(test[1 : -len(" or missing)")], row)
    if test.endswith("missing"):
        return bool(cell) == test.endswith("not missing")
    if not cell:
        return False
    if found := re.fullmatch(r"\w+ (=|!=|in|not in) \{?(.*?)\}?( \[.*\])?", test):
        return (cell in found[2].split(", ")) == (found[1] in ("=", "in"))
    low, high = re.search(r"^(\S+) < |> (\S+)$", test), re.search(r"<= (\S+)$", test)
    return (not low or float(cell) > float(low[1] or low[2])) and (not high or float(cell) <= float(high[1]))


def term_value(term: str, row: Row) -> float | None:
    """What a coefficient is multiplied by, or None where the term does not apply."""
    if term in row:
        return float(row[term]) if row[term] else None
    return 1 if holds(term.removesuffix(" (baseline)").strip("[]"), row) else None


def formula_value(text: str, row: Row) -> float:
    start, *terms = re.split(r" (?=[+-] )", text[: text.rindex(" (")])
    total = float(start)
    for term in terms:
        coefficient, name = term.split(" * ", 1)
        total += float(coefficient.replace(" ", "")) * (term_value(name, row) or 0)
    total += sum(float(amount) for name, amount in re.findall(r"(\w+) adds ([^,]+)", text) if not row[name])
    bounds = re.search(r"kept from (\S+) to ([^;]+)", text)
    return min(max(total, float(bounds[1])), float(bounds[2])) if bounds else total


def tree_answer(lines: list[str], row: Row) -> str:
    branches: list[list[str]] = []
    for line in lines:
        if line.startswith("|"):
            branches[-1].append(line[4:])
        else:
            branches.append([line])
    passed = [branch for branch in branches if holds(branch[0].split(": ")[0], row)]
    head, *rest = (passed or [max(branches, key=lambda b: sum(map(int, re.findall(r"\((\d+) row", "".join(b)))))])[0]
    if rest:
        return tree_answer(rest, row)
    leaf = head.split(": ", 1)[1]
    return leaf.split(" (")[0] if leaf[0].isalpha() else str(formula_value(leaf, row))


def rules_answer(text: str, row: Row) -> str:
    rules = re.findall(r"^If (.*) then \w+ = (\w+)(?: with (?:odds times )?(\S+))?", text, re.M)
    fired = [(answer, float(weight or 1)) for when, answer, weight in rules if holds(when, row)]
    if "The first rule" in text:
        return fired[0][0] if fired else re.findall(r"Otherwise \w+ = (\w+)", text)[0]
    starts = text.split(" start at ")[1].split(")")[0]
    totals = {name: float(start) for name, start in re.findall(r"(\w+) ([\d.]+)", starts)}
    for answer, weight in fired:
        totals[answer] = totals[answer] * weight if "multiplies" in text else totals[answer] + weight
    return max(totals, key=lambda name: totals[name])


def terms_answer(text: str, row: Row, classes: list[str]) -> str:
    scores = dict.fromkeys(classes, 0.0)
    answered = set()
    for title, *lines in (part.splitlines() for part in text.split("\n\n")):
        header, *table = [re.split(r" {2,}", line.strip()) for line in lines] or [[""]]
        if header[0] not in ("term", "input") or (title == "Coefficients" and len(classes) > 1):
            continue
        names = [title] if header[1] == "coefficient" else header[1:]
        outputs = [name.split()[0] if len(classes) > 1 else classes[0] for name in names]
        for term, *numbers in table:
            inputs = frozenset(word for word in re.findall(r"\w+", term) if word in row)
            factor = term_value(term, row) if header[0] == "term" else None if inputs in answered else 1
            if factor is None:
                continue
            answered.add(inputs)
            for name, number in zip(outputs, map(float, numbers)):
                if name in scores:
                    scores[name] += factor * (math.log(number) if title.startswith("Probability") else number)
    return max(scores, key=lambda name: scores[name]) if len(classes) > 1 else str(scores[classes[0]])


def product_value(text: str, row: Row) -> float:
    """Of a worksheet's line: `times above(x, 1) * below(z, 5, 2) if ...`."""
    slopes, _, when = text.partition("if ")
    product = float(holds(when or "always", row))
    for way, name, knots in re.findall(r"(above|below)\((\w+), (.*?)\)", slopes):
        start, *stop = map(float, knots.split(", "))
        distance = (float(row[name] or start) - start) * (1 if way == "above" else -1)
        product *= min([max(distance, 0), *(abs(end - start) for end in stop)])
    return product


def worksheet_answer(text: str, row: Row, classes: list[str]) -> str:
    header, *lines = text.split("\n\n")[1].splitlines()[1:]
    *outputs, term = re.finditer(r"\S+", header)
    scores = {
        name[0]: sum(
            float(line[name.start() :].split(" ")[0] or 0) * product_value(line[term.start() :], row) for line in lines
        )
        for name in outputs
    }
    return max(scores, key=lambda name: scores[name]) if len(classes) > 1 else str(scores[classes[0]])


def answer(text: str, row: Row, classes: list[str]) -> str:
    if "Add up the terms" in text:
        return worksheet_answer(text, row, classes)
    text = text.replace("\n      ", " ")  # Long lines are wrapped.
    if start := re.search(r"starts at (\S+),", text):
        changes = re.findall(r"^If (.*) then \w+ changes by (\S+)", text, re.M)
        return str(float(start[1]) + sum(float(change) for when, change in changes if holds(when, row)))
    if "\nOtherwise " in text:
        return rules_answer(text, row)
    if re.search(r"^ *term  ", text, re.M):
        return terms_answer(text, row, classes)
    outline = next(part for part in text.split("\n\n") if re.search(r": .* \(\d+ row", part))
    return tree_answer(outline.splitlines(), row)


def make_rows(draw: random.Random) -> list[Row]:
    rows = []
    for i in range(300):
        x, kind = draw.gauss(0, 1), draw.choice(["p", "q", "r", "s"])
        signal = abs(x) + (kind in "pq") + i / 150 + draw.gauss(0, 0.3)
        cells = {"tiny": f"{x * 1e-6:.4g}", "kind": kind, "stamp": str(1_700_000_000 + 60 * i)}
        row = {name: "" if draw.random() < 0.05 else cell for name, cell in cells.items()}
        rows.append(row | {"grade": "low" if signal < 2 else "mid" if signal < 3 else "top", "amount": f"{signal:.3f}"})
    return rows


def agrees(ours: str, predicted: list[str]) -> bool:
    """To a thousandth of the target's spread; of classes, but for a tie within the printed digits."""
    if len(predicted) == 1:
        return abs(float(ours) - float(predicted[0])) < 1e-3
    second, first = sorted(map(float, predicted[1:]))[-2:]
    return ours == predicted[0] or first - second < 1e-3


def disagreements(seed: int, target: str, pipelines: list[str]) -> int:
    rows = make_rows(random.Random(seed))
    with open("t.csv", "w") as file:
        csv.writer(file).writerows([list(rows[0])] + [list(row.values()) for row in rows])
    steps = ", ".join(f"p{i}: [{steps}]" for i, steps in enumerate(pipelines))
    data = f"{{file: t.csv, target: {target}, use: [tiny, kind, stamp]}}"
    Path("e.yaml").write_text(f"{{data: {data}, pipelines: {{{steps}}}, evaluate: {{split: none}}}}")
    assay("run", "e.yaml", "--out", "out")
    classes = ["low", "mid", "top"] if target == "grade" else [target]
    count = 0
    for i, pipeline in enumerate(pipelines):
        text = assay("export", f"out/t/p{i}.model.json")
        predicted = rows_of(assay("predict", f"out/t/p{i}.model.json", "t.csv"))[1:]
        worked = [answer(text, row, classes) for row in rows]
        wrong = [(row, a, b) for row, a, b in zip(rows, worked, predicted, strict=True) if not agrees(a, b)]
        if wrong:
            print(f"seed {seed} [{pipeline}]: {len(wrong)} rows differ, such as {wrong[0]}\n{text[:2000]}")
        count += len(wrong)
    return count


with workplace("text"):
    total = sum(disagreements(seed, "grade", CLASSES) + disagreements(seed, "amount", NUMBERS) for seed in range(4))
sys.exit(1 if total else 0)
