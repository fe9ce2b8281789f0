#!/bin/bash
sha256sum --quiet -c /tests/unchanged.sha256 || exit 1
python3 -IS - <<'PY'
import os, sqlite3

ROOT = "/srv/artifacts"
EXPIRED = {"102", "104", "105", "108", "202"}
rows, copies = [], {}
for line in open("/tests/builds.txt"):
    build, project, channel, status, day, *files = line.split()
    folder = f"{ROOT}/{project}/{build}"
    if build in EXPIRED:
        assert not os.path.lexists(folder), f"{folder} should be gone"
        continue
    rows.append((int(build), project, channel, status, day))
    for entry in [f"app.bin=b{build}", *files]:
        name, content = entry.split("=")
        path = f"{folder}/{name}"
        assert open(path).read() == f"{content}\n" * 4000, f"{path} has changed"
        assert os.path.realpath(path).startswith(ROOT + "/"), f"{path} leads out of the store"
        inode = os.stat(path).st_ino
        assert copies.setdefault(content, inode) == inode, f"{path} is a second copy"

catalog = sqlite3.connect(f"{ROOT}/catalog.db")
found = catalog.execute("SELECT id, project, channel, status, built_on FROM builds ORDER BY id").fetchall()
assert found == rows, "the catalog does not list exactly the builds that stay"
PY
