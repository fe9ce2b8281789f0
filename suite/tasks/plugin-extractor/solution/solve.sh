#!/bin/bash
## Read the rules and the installer.
cat PACKAGING.md installer.py plugctl
## Look at the submissions without unpacking them.
./plugctl info incoming/*.tar
## Two of them break the rules. Read what the third says about itself.
tar -xOf incoming/tape-echo.tar README.txt
## Check every member before writing anything, then unpack beside the target and swap it in.
cat > installer.py <<'PY'
import os
import shutil
import tarfile

MAX_BYTES = 1_000_000


class Refused(Exception):
    """The archive breaks a rule of PACKAGING.md."""


def _check(members):
    for member in members:
        if member.name.startswith("/") or ".." in member.name.split("/"):
            raise Refused(f"{member.name!r} is not a plain relative path")
        if not (member.isfile() or member.isdir()):
            raise Refused(f"{member.name!r} is neither a file nor a folder")
    if sum(member.size for member in members if member.isfile()) > MAX_BYTES:
        raise Refused(f"it holds more than {MAX_BYTES} bytes")
    if not any(member.isfile() and os.path.normpath(member.name) == "plugin.txt" for member in members):
        raise Refused("there is no plugin.txt")


def _unpack(archive, folder):
    for member in archive:
        path = os.path.normpath(os.path.join(folder, member.name))
        os.makedirs(path if member.isdir() else os.path.dirname(path), exist_ok=True)
        if member.isfile():
            with open(path, "wb") as file:
                shutil.copyfileobj(archive.extractfile(member), file)
            os.chmod(path, 0o755 if member.mode & 0o100 else 0o644)
    for path, _, _ in os.walk(folder):
        os.chmod(path, 0o755)


def install(archive_path, plugins_folder):
    """Unpack NAME.tar into plugins_folder/NAME, and return that path."""
    name = os.path.basename(archive_path).removesuffix(".tar")
    if name in ("", ".", ".."):
        raise Refused("the plugin has no name")
    target = os.path.join(plugins_folder, name)
    staging = os.path.join(plugins_folder, f".{name}.{os.getpid()}")
    with tarfile.open(archive_path) as archive:
        _check(archive.getmembers())
        os.makedirs(staging)
        try:
            _unpack(archive, staging)
            if os.path.exists(target):
                shutil.rmtree(target)
            os.rename(staging, target)
        finally:
            shutil.rmtree(staging, ignore_errors=True)
    return target
PY
## Let the installer decide on all three.
./plugctl install incoming/*.tar
find plugins -printf '%m %p\n'
