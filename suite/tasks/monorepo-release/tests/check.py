import hashlib
import os
import tarfile

FILES = {"geo": ["VERSION", "geo.py"], "geo-tiles": ["VERSION", "tiles.py"], "route": ["DEPENDS", "VERSION", "route"]}


def sh(command):
    pipe = os.popen(f"set -e; {command}")
    output = pipe.read()
    assert not pipe.close(), f"failed: {command}"
    return output.splitlines()


def read(path):
    with open(path, "rb") as file:
        return file.read()


def check_release(versions):
    tags = sh("git for-each-ref --contains main --format='%(refname:short) %(objecttype)' refs/tags")
    assert sorted(tags) == sorted(f"{name}-v{version} tag" for name, version in versions.items()), tags
    changed = sh("git diff-tree -r --name-only --no-commit-id main")
    assert sorted(changed) == sorted(f"packages/{name}/VERSION" for name in versions), changed

    sums = {}
    for name, version in versions.items():
        assert read(f"packages/{name}/VERSION").decode().strip() == version, name
        stem = f"{name}-{version}"
        packed = read(f"dist/{stem}.tar.gz")
        sums[f"{stem}.tar.gz"] = hashlib.sha256(packed).hexdigest()
        assert packed[3:8] == bytes(5), f"{stem}: the gzip header has a name or a time"
        with tarfile.open(f"dist/{stem}.tar.gz", "r:gz") as tar:
            assert [m.name for m in tar if not m.isdir()] == [f"{stem}/{file}" for file in FILES[name]], tar.getnames()
            for m in tar:
                mode = 0o755 if m.isdir() or m.name.endswith("/route") else 0o644
                assert (m.uid, m.gid, m.mtime, m.mode) == (0, 0, 1767225600, mode), m.get_info()
                if m.isfile():
                    assert tar.extractfile(m).read() == read(m.name.replace(stem, f"packages/{name}", 1)), m.name
    assert sorted(os.listdir("dist")) == sorted([*sums, "SHA256SUMS"]), os.listdir("dist")
    listed = [(line[66:].removeprefix("./"), line[:64]) for line in read("dist/SHA256SUMS").decode().splitlines()]
    assert sorted(listed) == sorted(sums.items()), listed


os.chdir("/app/mapkit")
check_release({"geo": "1.10.1", "geo-tiles": "0.5.0", "route": "2.0.4"})
sh("git diff --quiet main -- release packages")
assert {"geo-v1.9.0", "geo-v1.10.0", "geo-tiles-v0.4.2", "route-v2.0.3"} <= set(sh("git tag --merged main"))

# Later histories, in a copy whose files have other modes and times.
os.umask(0o077)
os.chdir(sh('copy=$(mktemp -d); cp -r . "$copy"; echo "$copy"')[0])
sh("""echo '# Zoom starts at 1.' >>packages/geo-tiles/tiles.py
git commit -qam 'refactor(tiles)!: number zoom levels from 1'
echo scratch >packages/geo-tiles/scratch.txt
release/run""")
check_release({"geo-tiles": "1.0.0"})

plan = sh("""release/run >&2
echo '# Miles.' >>packages/geo/geo.py
git commit -qam 'feat: add miles'
release/run --plan 2>/dev/null""")
assert {line for line in plan if line.split(" ")[0] in FILES} == {"geo 1.11.0", "route 2.0.5"}, plan
assert sorted(os.listdir("dist")) == ["SHA256SUMS", "geo-tiles-1.0.0.tar.gz"], "an empty release or a plan changed dist/"
assert sh("git rev-list --count geo-tiles-v1.0.0..main") == ["1"], "an empty release or a plan made a commit"
