import io
import json
import os
import sqlite3
import sys

sys.path.insert(0, "/app")
from board.app import create_app

lines = [line.replace(" ", "").strip() for line in open("/app/deploy/balancer.ini")]
assert [line for line in lines if line and line[0] not in "#;"] == [
    "[pool]",
    "members=board-1.ferry.test:8040,board-2.ferry.test:8040",
    "[probe]",
    "path=/healthz",
    "interval=10",
    "expect=200",
], "the balancer's settings are wrong"


def write(path, text=""):
    with open(path, "w") as file:
        file.write(text)


def sql(statement):
    connection = sqlite3.connect("times.sqlite", isolation_level=None)
    connection.execute(statement)
    connection.close()


def get(path):
    seen = []
    environ = {"REQUEST_METHOD": "GET", "PATH_INFO": path, "QUERY_STRING": "", "wsgi.errors": io.StringIO()}
    body = b"".join(app(environ, lambda status, headers, *_: seen.extend([status, headers])))
    return int(seen[0][:3]), json.loads(body), {name.lower(): value for name, value in seen[1]}


def expect(*failing):
    before = sorted(os.walk("."))
    code, body, headers = get("/healthz")
    checks = {name: "fail" if name in failing else "ok" for name in ("database", "feed", "outbox")}
    assert (code, body["status"], body["checks"]) == ((503, "fail", checks) if failing else (200, "ok", checks)), body
    assert headers["content-type"].startswith("application/json") and headers["cache-control"] == "no-store", headers
    assert sorted(os.walk(".")) == before, "the probe changed the disk"


now = 5000
paths = {"database": "times.sqlite", "feed": "feed.json", "outbox": "queue"}
settings = {name: os.path.abspath(path) for name, path in paths.items()} | {"feed_max_age": 30, "outbox_limit": 2}
app = create_app(settings, clock=lambda: now)
expect("database", "feed", "outbox")

os.mkdir("queue")
for name in ("1.alert", "2.alert", "3.sent", "4.alert.tmp"):
    write(f"queue/{name}")
write("feed.json", '{"received_at": 4970}')
write("times.sqlite", "not a database " * 20)
expect("database")
write("times.sqlite")
expect("database")
sql("CREATE TABLE sailings (leaves TEXT, destination TEXT)")
expect()

now = 5001
expect("feed")
for malformed in ("", "[]", "{}", '{"received_at": null}', '{"received_at": "soon"}'):
    write("feed.json", malformed)
    expect("feed")
write("feed.json", '{"received_at": 5000}')
write("queue/5.alert")
expect("outbox")

sql("INSERT INTO sailings VALUES ('09:00', 'Skerry')")
assert get("/departures")[:2] == (200, [{"leaves": "09:00", "destination": "Skerry"}])
assert get("/ping")[:2] == (200, {"time": 5001})
assert get("/other")[0] == 404
os.remove("times.sqlite")
expect("database", "outbox")
