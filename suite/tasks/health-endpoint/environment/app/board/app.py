import json
import sqlite3
import time


def respond(start_response, status, payload, headers=()):
    body = json.dumps(payload).encode()
    start_response(status, [("Content-Type", "application/json"), ("Content-Length", str(len(body))), *headers])
    return [body]


def departures(settings):
    connection = sqlite3.connect(settings["database"])
    try:
        rows = connection.execute("SELECT leaves, destination FROM sailings ORDER BY leaves").fetchall()
    finally:
        connection.close()
    return [{"leaves": leaves, "destination": destination} for leaves, destination in rows]


def create_app(settings, clock=time.time):
    def app(environ, start_response):
        path = environ["PATH_INFO"]
        if path == "/ping":
            return respond(start_response, "200 OK", {"time": int(clock())})
        if path == "/departures":
            return respond(start_response, "200 OK", departures(settings))
        return respond(start_response, "404 Not Found", {"error": "not found"})

    return app
