import re

LINK = "[2.0.0]: https://code.example.test/kitchen-units/compare/v1.4.0...v2.0.0"
# For each pull request, words of which a bullet about it must have one.
GROUPS = {
    "Added": {"41": "teaspoon|tsp", "53": "pound|lb"},
    "Changed": {"47": "decimal|digit|precision"},
    "Removed": {"48": "gill"},
    "Fixed": {"43": "tablespoon|tbsp", "52": "ounce|oz"},
}


def lines(text):
    return [line.rstrip() for line in text.splitlines() if line.strip()]


changelog = open("/app/CHANGELOG.md").read()
before = open("/tests/before.md").read()
assert LINK in lines(changelog), "the comparison link is missing"
changelog = changelog.replace(LINK, "")

start = "## [1.4.0]"
new, _, old = changelog.partition(start)
assert lines(old) == lines(before.partition(start)[2]), "earlier releases have changed"
headings = [heading.strip() for heading in re.findall(r"^## (.*)", new, re.M)]
assert headings == ["[2.0.0] - 2026-03-10"], f"the new sections are {headings}"

parts = re.split(r"^### +(\w+) *$", new.partition(headings[0])[2], flags=re.M)
assert parts[1::2] == list(GROUPS), f"the groups are {parts[1::2]}"
for name, body in zip(parts[1::2], parts[2::2]):
    numbers = []
    for bullet in re.split(r"^[-*] ", body, flags=re.M)[1:]:
        ending = re.search(r"\(#(\d+)\)\.?\s*\Z", bullet)
        assert ending and ending[1] in GROUPS[name], f"this does not belong under {name}: {bullet}"
        assert re.search(GROUPS[name][ending[1]], bullet, re.I), f"this does not say what changed: {bullet}"
        numbers.append(ending[1])
    assert sorted(numbers) == sorted(GROUPS[name]), f"{name} lists {numbers}"
