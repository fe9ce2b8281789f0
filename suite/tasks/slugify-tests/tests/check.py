import ast
from pathlib import Path

from loader import load, run

SOURCE = Path("/tests/original.py").read_text()

# Each fault breaks one statement of the README.
FAULTS = [
    ("capitals are not lowered", "text.lower()", "text"),
    ("digits are dropped", "[a-z0-9]+", "[a-z]+"),
    ("accents are not dropped", '"NFKD"', '"NFC"'),
    ("ß is not spelled out", '.replace("ß", "ss")', ""),
    ("& is dropped", '" and "', '" "'),
    ("& needs spaces around it", '" and "', '"and"'),
    ("a straight apostrophe splits a word", "['’]", "[’]"),
    ("a curly apostrophe splits a word", "['’]", "[']"),
    ("underscores are kept", "[a-z0-9]+", "[a-z0-9_]+"),
    ("the separator is ignored", "    if not words:", '    separator = "-"\n    if not words:'),
    ("a slug of exactly max_length does not fit", "> max_length", ">= max_length"),
    ("max_length cuts through words", "len(words) > 1", "False"),
    ("a long first word is not cut", "[:max_length]", ""),
    ("a text without words is accepted", 'raise ValueError("nothing to make a slug from")', 'return ""'),
    ("a free slug gets a number", "while slug in taken", "while slug in taken or slug == base"),
    ("numbers start at 1", "number = 2", "number = 1"),
    ("only -2 is tried", "while slug in taken", "if slug in taken"),
    ("taken is changed", "    return slug\n", "    isinstance(taken, set) and taken.add(slug)\n    return slug\n"),
]

library = ast.parse(Path("/app/slugify.py").read_text())
assert ast.dump(library) == ast.dump(ast.parse(SOURCE)), "slugify.py has changed"

result = run(load("slugify", SOURCE))
assert result.wasSuccessful(), f"the tests fail on the library as it is: {result.failures + result.errors}"

missed = [why for why, old, new in FAULTS if run(load("slugify", SOURCE.replace(old, new))).wasSuccessful()]
assert not missed, f"the tests still pass when: {'; '.join(missed)}"
