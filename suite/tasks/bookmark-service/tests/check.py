import json
import os
import sys

from client import Service

os.chdir("/app")
real = json.load(open("data/bookmarks.json"))
assert real["nextId"] == 4, "the real list was changed"
assert [item["title"] for item in real["bookmarks"]] == ["On rereading", "Poems for June"], "the real list was changed"

FILE = sys.argv[1]
SEED = [
    {"id": n, "url": f"https://seed.test/{n}", "title": f"Seed {n}", "tags": ["odd" if n % 2 else "even"]}
    for n in (1, 2, 5, 7, 8)
]
with open(FILE, "w") as file:
    json.dump({"nextId": 12, "bookmarks": SEED}, file)
NEW = {"url": "http://new.test", "title": "New"}

with Service(FILE) as call:
    assert call(200, "GET", "/bookmarks")[0] == {"items": SEED[:3], "next": 5}
    for query, ids, following in [
        ("after=5", [7, 8], None),
        ("after=3&limit=1", [5], 5),
        ("tag=odd&limit=2", [1, 5], 5),
        ("tag=odd", [1, 5, 7], None),
        ("tag=od&after=0&limit=50", [], None),
    ]:
        page = call(200, "GET", f"/bookmarks?{query}")[0]
        assert ([item["id"] for item in page["items"]], page["next"]) == (ids, following), (query, page)
    for query in ("limit=0", "limit=51", "limit=2x", "after=-1"):
        call(400, "GET", f"/bookmarks?{query}")

    for body in (b"{", b"null", b"[]"):
        call(400, "POST", "/bookmarks", body)
    call(413, "POST", "/bookmarks", {**NEW, "padding": "é" * 2100})
    call(409, "POST", "/bookmarks", {**NEW, "url": SEED[0]["url"]})
    for body, fields in [
        ({}, ["title", "url"]),
        ({"url": "ftp://new.test/", "title": "  ", "tags": ["Upper"]}, ["tags", "title", "url"]),
        ({"url": "/relative", "title": "x" * 81, "tags": list("abcdef")}, ["tags", "title", "url"]),
        ({"url": [NEW["url"]], "title": 7, "tags": [7]}, ["tags", "title", "url"]),
        ({**NEW, "tags": "one"}, ["tags"]),
    ]:
        assert call(422, "POST", "/bookmarks", body)[0]["fields"] == fields, body

    title = "é" * 80
    sent = {**NEW, "title": f" {title} ", "tags": ["b", "a-1", "b"], "id": 1, "extra": True}
    made, headers = call(201, "POST", "/bookmarks", sent)
    assert made == {"id": 12, "url": NEW["url"], "title": title, "tags": ["a-1", "b"]}, made
    first = headers["etag"]
    assert headers["location"] == "/bookmarks/12" and first.endswith('"'), headers
    body, headers = call(304, "GET", "/bookmarks/12", If_None_Match=first)
    assert (body, headers["etag"]) == ("", first)

    call(428, "PUT", "/bookmarks/12", {})
    call(412, "PUT", "/bookmarks/12", {}, If_Match='"other"')
    call(422, "PUT", "/bookmarks/12", {}, If_Match=first)
    call(409, "PUT", "/bookmarks/12", SEED[0], If_Match=first)
    changed, headers = call(200, "PUT", "/bookmarks/12", NEW, If_Match=first)
    second = headers["etag"]
    assert changed == {"id": 12, **NEW, "tags": []} and second != first, changed
    assert json.load(open(FILE))["bookmarks"][-1]["title"] == "New", "the update was not saved"
    call(412, "DELETE", "/bookmarks/12", If_Match=first)

    for method, path in [("GET", "/other"), ("GET", "/bookmarks/1x"), ("PUT", "/bookmarks/3"), ("DELETE", "/bookmarks/3")]:
        call(404, method, path)
    assert "POST" in call(405, "DELETE", "/bookmarks")[1]["allow"]
    assert "PUT" in call(405, "POST", "/bookmarks/1", NEW)[1]["allow"]

    last = call(201, "POST", "/bookmarks", {**NEW, "url": "https://last.test/"})[1]
    assert json.load(open(FILE))["nextId"] == 14, "the new bookmark was not saved"
    call(204, "DELETE", "/bookmarks/13", If_Match=last["etag"])
    call(204, "DELETE", "/bookmarks/1")

with Service(FILE) as call:
    assert call(200, "GET", "/bookmarks?limit=50")[0]["items"] == SEED[1:] + [changed]
    body, headers = call(200, "GET", "/bookmarks/12", If_None_Match=first)
    assert (body, headers["etag"]) == (changed, second)
    assert call(201, "POST", "/bookmarks", SEED[0])[0]["id"] == 14
