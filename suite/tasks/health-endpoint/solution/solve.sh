#!/bin/bash
## Read the specification, the app and the log of the outage.
cat docs/healthz.md board/app.py logs/board.log
## Look at the deployment and at what the checks will read.
cat deploy/balancer.ini deploy/settings.json var/positions.json
ls var/outbox
## Write the checks. The database is opened read-only, so that a probe cannot create it.
cat >board/health.py <<'PY'
import json
import os
import sqlite3


def database(settings, now):
    connection = sqlite3.connect(f"file:{settings['database']}?mode=ro", uri=True)
    try:
        connection.execute("SELECT * FROM sailings LIMIT 1").fetchall()
    finally:
        connection.close()
    return True


def feed(settings, now):
    with open(settings["feed"]) as file:
        return now - json.load(file)["received_at"] <= settings["feed_max_age"]


def outbox(settings, now):
    return sum(name.endswith(".alert") for name in os.listdir(settings["outbox"])) <= settings["outbox_limit"]


def report(settings, now):
    checks = {}
    for check in (database, feed, outbox):
        try:
            checks[check.__name__] = "ok" if check(settings, now) else "fail"
        except (OSError, ValueError, KeyError, TypeError, sqlite3.Error):
            checks[check.__name__] = "fail"
    return {"status": "fail" if "fail" in checks.values() else "ok", "checks": checks}
PY
## Add the route and move the probe.
sed -i -e 's/^import time$/&\n\nfrom board.health import report/' -e '/if path == "\/ping":/i\
        if path == "/healthz":\
            health = report(settings, clock())\
            status = "200 OK" if health["status"] == "ok" else "503 Service Unavailable"\
            return respond(start_response, status, health, [("Cache-Control", "no-store")])' board/app.py
sed -i 's|^path = /ping|path = /healthz|' deploy/balancer.ini
## Try it. The sample feed dates from the outage, so that check should fail.
./request /healthz
