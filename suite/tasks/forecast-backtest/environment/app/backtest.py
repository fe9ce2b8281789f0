"""Score the forecasting models: backtest.py SALES_CSV OUT_DIR"""
import json
import os
import sys
from datetime import date

from models import MODELS

TEST_DAYS = 21


def load(path):
    with open(path) as file:
        rows = [line.strip().split(",") for line in file][1:]
    return [(date.fromisoformat(day).weekday(), float(loaves) if loaves else None) for day, loaves in rows]


def fill(sales):
    filled = []
    for i, (weekday, loaves) in enumerate(sales):
        if loaves is None:
            before = filled[-1][1]
            loaves = (before + next((n for _, n in sales[i:] if n is not None), before)) / 2
        filled.append((weekday, loaves))
    return filled


def mean(values):
    return sum(values) / len(values)


def weekday_factors(history):
    overall = mean([loaves for _, loaves in history])
    return [mean([loaves for day, loaves in history if day == weekday]) / overall for weekday in range(7)]


def backtest(sales):
    filled = fill(sales)
    factors = weekday_factors(filled)
    errors = {name: [] for name in MODELS}
    for target in range(len(sales) - TEST_DAYS, len(sales)):
        weekday, actual = sales[target]
        if actual is None:
            continue
        history = filled[:target]
        for name, model in MODELS.items():
            errors[name].append(abs(model(history, weekday, factors) - actual))
    return {name: round(mean(values), 3) for name, values in errors.items()}


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    scores = backtest(load(sys.argv[1]))
    os.makedirs(sys.argv[2], exist_ok=True)
    with open(os.path.join(sys.argv[2], "scores.json"), "w") as out:
        json.dump(scores, out, indent=2)
    for name in sorted(scores, key=scores.get):
        print(f"{name:16}{scores[name]:8.3f}")
