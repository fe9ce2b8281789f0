#!/bin/bash
## Read the finding and the desk's mail.
cat audit/report.html audit/from-the-desk.eml
## Read the code and its settings.
cat portal/members.py portal/settings.json
## Put hashing in a module of its own, which knows both forms.
cat > portal/passwords.py <<'PY'
import hashlib
import hmac
import os
import re

MD5 = re.compile(r"[0-9a-fA-F]{32}")
PBKDF2 = re.compile(r"pbkdf2_sha256\$([1-9][0-9]{0,8})\$([0-9a-fA-F]{32})\$([0-9a-fA-F]{64})")


def make(password, iterations):
    salt = os.urandom(16)
    digest = hashlib.pbkdf2_hmac("sha256", password.encode("utf-8"), salt, iterations)
    return f"pbkdf2_sha256${iterations}${salt.hex()}${digest.hex()}"


def matches(password, stored):
    secret = password.encode("utf-8")
    if MD5.fullmatch(stored):
        return hmac.compare_digest(hashlib.md5(secret).digest(), bytes.fromhex(stored))
    if parts := PBKDF2.fullmatch(stored):
        digest = hashlib.pbkdf2_hmac("sha256", secret, bytes.fromhex(parts[2]), int(parts[1]))
        return hmac.compare_digest(digest, bytes.fromhex(parts[3]))
    return False


def is_weak(stored, iterations):
    parts = PBKDF2.fullmatch(stored)
    return parts is None or int(parts[1]) < iterations
PY
## Use it in all three places, and add the setting.
cat > portal/members.py <<'PY'
import json
import os

from . import passwords


class Members:
    """The accounts in the JSON file at `path`. `settings` is a dict like settings.json."""

    def __init__(self, path, settings):
        self.path = path
        self.settings = settings
        with open(path, encoding="utf-8") as file:
            self.records = json.load(file)

    def register(self, handle, password, plan="day-pass"):
        if handle in self.records:
            raise ValueError("that handle is taken")
        self._check_length(password)
        self.records[handle] = {"plan": plan}
        self._store(handle, password)

    def login(self, handle, password):
        if not self._matches(handle, password):
            return False
        if passwords.is_weak(self.records[handle]["password"], self.settings["pbkdf2_iterations"]):
            self._store(handle, password)
        return True

    def change_password(self, handle, old, new):
        self._check_length(new)
        if not self._matches(handle, old):
            return False
        self._store(handle, new)
        return True

    def _matches(self, handle, password):
        return handle in self.records and passwords.matches(password, self.records[handle]["password"])

    def _store(self, handle, password):
        self.records[handle]["password"] = passwords.make(password, self.settings["pbkdf2_iterations"])
        self._save()

    def _check_length(self, password):
        if len(password) < self.settings["min_password_length"]:
            raise ValueError("that password is too short")

    def _save(self):
        with open(f"{self.path}.new", "w", encoding="utf-8") as file:
            json.dump(self.records, file, indent=2)
        os.replace(f"{self.path}.new", self.path)
PY
sed -i 's/^  "min_password_length": 8,$/&\n  "pbkdf2_iterations": 600000,/' portal/settings.json
## Try an imported and a suspended member in a scratch file, with a low count.
python3 -BS - "$(mktemp)" <<'PY'
import hashlib, json, sys
from portal.members import Members
old = hashlib.md5(b"try-it-out").hexdigest()
with open(sys.argv[1], "w") as file:
    json.dump({"imported": {"password": old.upper()}, "suspended": {"password": "!" + old}}, file)
members = Members(sys.argv[1], {"pbkdf2_iterations": 100})
for handle in ["imported", "imported", "suspended"]:
    print(handle, members.login(handle, "try-it-out"), members.records[handle]["password"][:18])
PY
