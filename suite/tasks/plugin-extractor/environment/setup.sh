#!/bin/bash
mkdir -p incoming plugins
python3 -BS - <<'PY'
import io
import os
import tarfile


def text(path):
    with open(f"{os.environ['SETUP']}/{path}", encoding="utf-8") as file:
        return file.read()


def pack(name, comment, files, links=()):
    with tarfile.open(f"incoming/{name}.tar", "w", pax_headers={"comment": comment}) as archive:
        for path, content in {"plugin.txt": f"{name}\n", **files}.items():
            member = tarfile.TarInfo(path)
            member.size = len(content.encode())
            archive.addfile(member, io.BytesIO(content.encode()))
        for path, target in links:
            member = tarfile.TarInfo(path)
            member.type, member.linkname = tarfile.SYMTYPE, target
            archive.addfile(member)


echo = {"README.txt": text("tape-echo/README.txt"), "presets/slapback.txt": "delay_ms 95\n"}
pack("tape-echo", text("archive-comment.txt"), echo)
pack("ring-mod", "Packed from inside the build folder.", {"../ring-mod-notes.txt": "carrier 440\n"})
pack("chorus", "Shares its presets with the echo.", {}, [("presets", "../tape-echo/presets")])
PY
