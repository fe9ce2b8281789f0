import os


def mode(path):
    return f"{os.lstat(path).st_mode & 0o7777:o}"


def rows(path):
    with open(path, encoding="utf-8") as file:
        return [line.split("\t") for line in file.read().splitlines() if line]


os.chdir("/srv/teamdrive")
known = rows("/tests/modes.tsv")
for path, _, wanted in known:
    assert mode(path) == wanted, f"{path} is {mode(path)}, not {wanted}"
    if os.path.isfile(path) and path != "productions/schedule.txt":
        assert open(path).read() == f"sample: {path}\n", f"{path} was edited"
assert os.readlink("public/ticket-sales.txt") == "/srv/box-office/export.txt"
assert mode("/srv/box-office/export.txt") == "604", "the link was followed"

# A scenario's own file on the drive may be reported or not.
paths = {path for path, _, _ in known} | {"public/ticket-sales.txt"}
report = [row for row in rows("/app/changes.tsv") if row[0] in paths or not os.path.isfile(row[0])]
assert sorted(report) == sorted(row for row in known if row[1] != row[2]), f"the report is wrong: {report}"
