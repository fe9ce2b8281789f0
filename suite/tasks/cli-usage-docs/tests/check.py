import re

readme = open("/app/README.md").read()
for kept in ("Files photos into folders by date.", "## Options", "## Examples", "EXIF data is not read."):
    assert kept in readme, f"the README has lost {kept!r}"


def sentence(text):
    return re.sub(r"\s*\(default: .*\)", "", text).rstrip(".").lower()


wanted = []
for line in open("/tests/options.txt"):
    short, name, text, default = re.match(r" +(?:(-\w), )?(--\S+).*?  +(.*?)(?: \(default: (.*)\))?$", line).groups("")
    wanted.append((name, short, default, sentence(text)))

table = re.search(r"(?:^\|.*\n)+", readme.partition("## Options")[2], re.M)
assert table, "there is no table under Options"
header, _, *rows = [
    [cell.replace("`", "").strip() for cell in line.strip()[1:].removesuffix("|").split("|")]
    for line in table[0].splitlines()
]
assert header == ["Option", "Short", "Default", "Description"], f"the columns are {header}"
got = [(name.split()[0], short.partition(" ")[0], default, sentence(text)) for name, short, default, text in rows]
assert sorted(got) == sorted(wanted), f"these rows differ from the help: {sorted(set(got) ^ set(wanted))}"

long_form = {short: name for name, short, _, _ in wanted}
examples = [
    [long_form.get(word, word.strip("'\"")) for word in line.split()]
    for line in re.findall(r"^\s*(?:\./)?bin/shelve (.*)", readme.partition("## Examples")[2], re.M)
]
for flag, option, value, folder in [("--dry-run", "--library", "family", "card"), ("--move", "--layout", "%Y", "scans")]:
    assert any(
        sorted(words) == sorted([flag, option, value, folder]) and f"{option} {value}" in " ".join(words)
        for words in examples
    ), f"no example runs: bin/shelve {flag} {option} {value} {folder}"
