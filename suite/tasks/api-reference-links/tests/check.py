import os
from html.parser import HTMLParser

HOME, GUIDE = "index.html", "guides/first-parcel.html"
LOCKERS, PARCELS, WEBHOOKS = (f"reference/{name}.html" for name in ("lockers", "parcels", "webhooks"))
LINKS = {
    HOME: {"Your first parcel": GUIDE, "Lockers": LOCKERS, "Parcels": PARCELS, "Webhooks": WEBHOOKS},
    GUIDE: {
        "Find a locker": f"{LOCKERS}#find-lockers",
        "Reserve a door": f"{LOCKERS}#reserve-door",
        "the deposit event": f"{WEBHOOKS}#parcel-deposited",
        "what can go wrong": f"{GUIDE}#what-can-go-wrong",
    },
    LOCKERS: {"cancel the parcel": f"{PARCELS}#cancel-parcel", "out of service": f"{WEBHOOKS}#locker-out-of-service"},
    PARCELS: {"the pick-up event": f"{WEBHOOKS}#parcel-picked-up", "the steps": f"{GUIDE}#steps"},
    WEBHOOKS: {},
}
EVENTS = {
    "parcel.deposited": ["A courier has closed the door on a parcel.", "parcel_id string", "locker_id string", "door integer"],
    "parcel.picked_up": ["The recipient has taken the parcel.", "parcel_id string", "picked_up_at timestamp"],
    "locker.out_of_service": [
        "A locker takes no more parcels until it is repaired.",
        "locker_id string",
        "reason string",
        "holds_parcels boolean",
    ],
}


class Page(HTMLParser):
    """Collects links with their words, and the words under each h2."""

    def __init__(self, path):
        super().__init__()
        self.path, self.tags, self.ids, self.links = path, [], set(), []
        self.link, self.section, self.sections = None, [], {}
        with open(f"/app/site/{path}") as file:
            self.feed(file.read())

    def handle_starttag(self, tag, attrs):
        attrs = dict(attrs)
        self.tags.append(tag)
        self.ids.add(attrs.get("id"))
        if tag == "h2":
            self.section = self.sections.setdefault(attrs.get("id"), [])
        if "href" in attrs and ":" not in attrs["href"]:
            file, mark, anchor = attrs["href"].partition("#")
            target = os.path.normpath(os.path.join(os.path.dirname(self.path), file)) if file else self.path
            self.links.append((target + mark + anchor, []))
            self.link = self.links[-1][1] if tag == "a" else None

    def handle_endtag(self, tag):
        if tag == "a":
            self.link = None

    def handle_data(self, data):
        self.section += data.split()
        if self.link is not None:
            self.link += data.split()


pages = {path: Page(path) for path in LINKS}
for path, page in pages.items():
    targets = [target for target, _ in page.links]
    assert HOME in targets and "style.css" in targets, f"{path} lacks the home link or the stylesheet"
    assert {"title", "nav"} <= set(page.tags) and page.tags.count("h1") == 1, f"{path} needs a title, a nav and one h1"
    for words, target in LINKS[path].items():
        assert (target, words.split()) in page.links, f"{path}: {words!r} should lead to {target}"
    for target in targets:
        file, _, anchor = target.partition("#")
        assert os.path.isfile(os.path.join("/app/site", file)), f"{path}: no such file: {target}"
        assert not anchor or file in pages and anchor in pages[file].ids, f"{path}: no such anchor: {target}"

webhooks = pages[WEBHOOKS]
for name, facts in EVENTS.items():
    text = " ".join(webhooks.sections.get(name.replace(".", "-").replace("_", "-"), []))
    for fact in [name, *facts]:
        assert fact in text, f"the section on {name} lacks {fact!r}"
assert webhooks.tags.count("table") >= len(EVENTS), "each event needs a table"
assert not any("heartbeat" in word for words in webhooks.sections.values() for word in words), "an internal event is shown"
