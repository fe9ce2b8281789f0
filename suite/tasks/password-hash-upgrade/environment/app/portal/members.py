import hashlib
import json
import os


def _hash(password):
    return hashlib.md5(password.encode("utf-8")).hexdigest()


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
        self.records[handle] = {"password": _hash(password), "plan": plan}
        self._save()

    def login(self, handle, password):
        record = self.records.get(handle)
        return record is not None and record["password"].lower() == _hash(password)

    def change_password(self, handle, old, new):
        self._check_length(new)
        if handle not in self.records or self.records[handle]["password"].lower() != _hash(old):
            return False
        self.records[handle]["password"] = _hash(new)
        self._save()
        return True

    def _check_length(self, password):
        if len(password) < self.settings["min_password_length"]:
            raise ValueError("that password is too short")

    def _save(self):
        with open(f"{self.path}.new", "w", encoding="utf-8") as file:
            json.dump(self.records, file, indent=2)
        os.replace(f"{self.path}.new", self.path)
