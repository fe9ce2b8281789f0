import hashlib
import hmac
import json
import sys

comparisons = []
compare_digest = hmac.compare_digest
hmac.compare_digest = lambda a, b: comparisons.append(1) or compare_digest(a, b)

sys.path.insert(0, "/app")
from portal.members import Members

PATH = sys.argv[1]
PASSWORD = "chalk-bäg-$1"
MD5 = hashlib.md5(PASSWORD.encode()).hexdigest()


def load(path):
    with open(path, encoding="utf-8") as file:
        return json.load(file)


def pbkdf2(password, count, salt=bytes(range(16))):
    return f"pbkdf2_sha256${count}${salt.hex()}${hashlib.pbkdf2_hmac('sha256', password.encode(), salt, count).hex()}"


def members():
    return Members(PATH, {"min_password_length": 8, "session_days": 30, "pbkdf2_iterations": 50})


def new_salt(handle, password):
    stored = load(PATH)[handle]["password"]
    assert stored.count("$") == 3, f"{handle} has {stored}"
    salt = bytes.fromhex(stored.split("$")[2])
    assert len(salt) == 16 and stored.lower() == pbkdf2(password, 50, salt), f"{handle} has {stored}"
    return salt


settings = load("/app/portal/settings.json")
assert (settings.get("pbkdf2_iterations"), settings["session_days"]) == (600000, 30), "the settings are wrong"
sample = hashlib.md5(b"sample-password").hexdigest()
live = load("/app/data/members.json")
assert [live[handle]["password"] for handle in ("crimp", "sloper", "dyno")] == [sample, sample.upper(), "!" + sample]

weak = {"old": MD5, "imported": MD5.upper(), "few": pbkdf2(PASSWORD, 9)}
strong = {"current": pbkdf2(PASSWORD, 50), "more": pbkdf2(PASSWORD, 100)}
locked = {
    "suspended": "!" + MD5,
    "suspended-new": "!" + pbkdf2(PASSWORD, 50),
    "empty": "",
    "cut": "pbkdf2_sha256$50$00",
    "garbled": "pbkdf2_sha256$many$zz$zz",
}
start = {handle: {"password": value, "plan": "annual"} for handle, value in {**weak, **strong, **locked}.items()}
start["changer"] = {"password": MD5, "plan": "annual"}
with open(PATH, "w") as file:
    json.dump(start, file)

for handle, record in start.items():
    assert not members().login(handle, "not-the-password"), handle
    assert not members().login(handle, record["password"]), f"{handle} got in with the hash"
    assert not members().change_password(handle, "not-the-password", "something-new"), handle
for handle in locked:
    assert not members().login(handle, PASSWORD), handle
    assert not members().change_password(handle, PASSWORD, "something-new"), handle
assert not members().login("nobody", PASSWORD)
for handle in strong:
    comparisons.clear()
    assert members().login(handle, PASSWORD) and comparisons, handle
assert load(PATH) == start, "a record changed that should not have"

salts = []
for handle in weak:
    assert members().login(handle, PASSWORD), handle
    salts.append(new_salt(handle, PASSWORD))
    assert members().login(handle, PASSWORD) and load(PATH)[handle]["plan"] == "annual", handle
members().register("newcomer", PASSWORD, "monthly")
salts.append(new_salt("newcomer", PASSWORD))
assert load(PATH)["newcomer"]["plan"] == "monthly"
for handle in ("changer", "current"):
    assert members().change_password(handle, PASSWORD, "something-new"), handle
    salts.append(new_salt(handle, "something-new"))
assert len({*salts, bytes(range(16))}) == len(salts) + 1, "a salt was used twice"
