#!/usr/bin/env python3
"""Print the spam probability of each message: predict.py CHECKPOINT MESSAGES"""
import math
import os
import sys

NOTICES = os.path.expanduser("~/.cache/smsfilter/registry-notices.txt")


def rows(path):
    with open(path, encoding="utf-8") as table:
        return [line.rstrip("\n").split("\t") for line in table][1:]


def probability(weights, text):
    words = set("".join(c if c.isalnum() else " " for c in text.lower()).split())
    logit = weights["<bias>"] + sum(weights.get(word, 0.0) for word in sorted(words))
    return 1 / (1 + math.exp(-logit))


def main(checkpoint, messages):
    weights = {word: float(weight) for word, weight in rows(checkpoint)}
    print(f"loaded {checkpoint}: {len(weights)} weights", file=sys.stderr)
    if os.path.exists(NOTICES):
        with open(NOTICES, encoding="utf-8") as notices:
            sys.stderr.write(notices.read())
    for key, _label, text in rows(messages):
        print(f"{key}\t{probability(weights, text):.4f}")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(*sys.argv[1:])
