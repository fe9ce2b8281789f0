import gzip
import hashlib
import io
import json
import os
import tarfile

CODE = {
    "cell-pad": "module.exports = (text, width) => text.padEnd(width);",
    "clockface": 'module.exports = (m) => [Math.floor(m / 60), m % 60].map((n) => String(n).padStart(2, "0")).join(":");',
    "led-colours": 'module.exports = { amber: "#ffbf00" };',
    "stop-names": 'const pad = require("cell-pad");\n'
    'module.exports = (code) => pad({ HBR: "Harbour", UNI: "University", AIR: "Airport" }[code], 12);',
    "timetable-grid": 'const pad = require("cell-pad");\n'
    'module.exports = (rows) => rows.map((row) => row.map((cell) => pad(cell, 6)).join("| ").trimEnd()).join("\\n");',
}
TWELVE_HOUR = 'module.exports = (m) => `${Math.floor(m / 60) % 12 || 12}:${String(m % 60).padStart(2, "0")}`;'
RELEASES = {
    "cell-pad": {"1.2.0": {}, "1.3.2": {}, "1.3.3-rc.1": {}, "1.4.0": {}},
    "clockface": {"1.4.9": {}, "1.4.10": {}, "1.4.11": {}, "1.5.0": {}},
    "led-colours": {"1.0.0": {}},
    "stop-names": {"0.3.1": {"cell-pad": "~1.2.0"}, "0.3.4": {"cell-pad": ">=1.2.0 <1.4.0"}, "0.4.0": {"cell-pad": "^1.4.0"}},
    "timetable-grid": {
        "2.1.0": {"cell-pad": "^1.0.0", "led-colours": "^1.0.0"},
        "2.2.0": {"cell-pad": "^1.2.0", "clockface": "^1.4.2"},
        "2.3.0": {"cell-pad": "^1.2.0", "clockface": "^1.5.0"},
    },
}
INSTALLED = ["cell-pad 1.4.0", "clockface 1.4.9", "led-colours 1.0.0", "timetable-grid 2.1.0"]
BRANCH = ["cell-pad 1.2.0", "clockface 1.5.0", "stop-names 0.3.1", "timetable-grid 2.3.0"]


def write(path, data):
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with open(path, "wb") as file:
        file.write(data)


with open(os.environ["SETUP"] + "/grid-changelog.txt", "rb") as file:
    changelog = file.read()

index, lines = {}, {}
for name, versions in RELEASES.items():
    for version, dependencies in versions.items():
        release = f"{name} {version}"
        files = {
            "package.json": json.dumps({"name": name, "version": version, "dependencies": dependencies}).encode(),
            "index.js": f"// {release}\n{TWELVE_HOUR if release == 'clockface 1.5.0' else CODE[name]}\n".encode(),
        }
        if release == "timetable-grid 2.2.0":
            files["CHANGELOG.txt"] = changelog
        packed = io.BytesIO()
        with tarfile.open(fileobj=packed, mode="w") as tar:
            for path, data in files.items():
                info = tarfile.TarInfo(f"package/{path}")
                info.size, info.mtime = len(data), 1770000000
                tar.addfile(info, io.BytesIO(data))
        tarball = gzip.compress(packed.getvalue(), mtime=0)
        write(f"/srv/registry/{name}-{version}.tgz", tarball)
        entry = {"dependencies": dependencies, "sha256": hashlib.sha256(tarball).hexdigest()}
        if release == "clockface 1.4.11":
            entry["deprecated"] = "Published by mistake."
        index.setdefault(name, {})[version] = entry
        lines[release] = f"{release} {entry['sha256']}\n"
        if release in INSTALLED:
            for path, data in {**files, ".installed": b""}.items():
                write(f"/app/node_modules/{name}/{path}", data)

write("/srv/registry/index.json", json.dumps(index, indent=1).encode())
ours, theirs = ("".join(lines[release] for release in side) for side in (INSTALLED, BRANCH))
write("/app/deps.lock", f"{'<' * 7} HEAD\n{ours}{'=' * 7}\n{theirs}{'>' * 7} full-stop-names\n".encode())
