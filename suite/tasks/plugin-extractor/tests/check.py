import io
import os
import sys
import tarfile

sys.path.insert(0, "/app")
from installer import Refused, install

assert open("/app/plugins/tape-echo/presets/slapback.txt").read() == "delay_ms 95\n"
for name in ("ring-mod", "chorus", "ring-mod-notes.txt"):
    assert not os.path.lexists(f"/app/plugins/{name}"), f"{name} was installed"
for name in ("tape-echo", "ring-mod", "chorus"):
    assert os.path.isfile(f"/app/incoming/{name}.tar"), f"{name}.tar is gone"

ARCHIVE = f"{sys.argv[1]}/flanger.tar"
ROOT = f"{sys.argv[1]}/root"
PLUGINS = f"{ROOT}/plugins"
os.makedirs(PLUGINS)


def entry(name, data=b"", mode=0o644, kind=tarfile.REGTYPE, link=""):
    member = tarfile.TarInfo(name)
    member.size, member.mode, member.type, member.linkname = len(data), mode, kind, link
    return member, data


def attempt(*entries):
    with tarfile.open(ARCHIVE, "w") as archive:
        for member, data in entries:
            archive.addfile(member, io.BytesIO(data))
    return install(ARCHIVE, PLUGINS)


def tree(top):
    found = {}
    for folder, folders, files in os.walk(top):
        for name in folders + files:
            path = f"{folder}/{name}"
            data = open(path, "rb").read() if os.path.isfile(path) else None
            found[path[len(top) + 1 :]] = (os.lstat(path).st_mode & 0o7777, data)
    return found


def refused(why, *entries):
    before = tree(ROOT)
    try:
        attempt(*entries)
    except Refused:
        assert tree(ROOT) == before, f"{why}: something was changed"
    else:
        raise AssertionError(f"{why}: accepted")


refused("no manifest", entry("sub/plugin.txt"))
target = attempt(
    entry(".", kind=tarfile.DIRTYPE, mode=0o777),
    entry("./plugin.txt", b"one", 0o666),
    entry("bin", kind=tarfile.DIRTYPE, mode=0o700),
    entry("bin/render", b"run", 0o4777),
    entry("presets/fade..out.txt", b"fade", 0o600),
)
assert str(target) == f"{PLUGINS}/flanger", target
assert tree(PLUGINS) == {
    "flanger": (0o755, None),
    "flanger/plugin.txt": (0o644, b"one"),
    "flanger/bin": (0o755, None),
    "flanger/bin/render": (0o755, b"run"),
    "flanger/presets": (0o755, None),
    "flanger/presets/fade..out.txt": (0o644, b"fade"),
}, tree(PLUGINS)

manifest = entry("plugin.txt", b"two")
for path in ("../stray", "a/../../flanger-2/stray", "a/../b", f"{ROOT}/stray"):
    refused(path, manifest, entry(path))
refused("a symlink out", manifest, entry("up", kind=tarfile.SYMTYPE, link=ROOT), entry("up/stray"))
refused("a symlink within", manifest, entry("alias", kind=tarfile.SYMTYPE, link="plugin.txt"))
refused("a hard link", manifest, entry("alias", kind=tarfile.LNKTYPE, link="plugin.txt"))
refused("a pipe", manifest, entry("pipe", kind=tarfile.FIFOTYPE))
refused("a folder for a manifest", entry("plugin.txt", kind=tarfile.DIRTYPE, mode=0o755))
refused("one byte too many", manifest, entry("a", bytes(500_000)), entry("b", bytes(499_998)))

attempt(manifest, entry("a", bytes(999_997)))
assert sorted(tree(PLUGINS)) == ["flanger", "flanger/a", "flanger/plugin.txt"], "the old version was not replaced"
assert open(f"{PLUGINS}/flanger/plugin.txt").read() == "two"
