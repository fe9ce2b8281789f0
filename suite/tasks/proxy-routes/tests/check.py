proxy = {"__name__": "proxyctl"}
exec(open("proxyctl").read(), proxy)
port, locations = proxy["load"]("conf/museum.conf")
assert port == "8080", port


def wanted(path):
    for prefix, target, timeout in [
        ("/api/exports/", "exports.museum.test:8200/jobs/", 300),
        ("/api/", "catalogue.museum.test:8100/", 30),
        ("/tickets/", "tickets.museum.test:8300/tickets/", 30),
    ]:
        if path.startswith(prefix):
            return f"proxy {target}{path.removeprefix(prefix)} timeout={timeout}s"
    if path == "/visit":
        return "return 301 /plan-your-visit"
    if path.endswith((".css", ".js", ".jpg")):
        return f"file /var/www/static{path}"
    return f"proxy site.museum.test:8000{path} timeout=30s"


for start in ("/", "/api/", "/api/exports/", "/api/exports-old/", "/apiary/", "/tickets/", "/visit/", "/news/api/"):
    for rest in ("", "visit", "visitors", "rooms/7", "a.css", "b/c.js", "d.jpg", "e.json"):
        got = proxy["route"](locations, start + rest)
        assert got == wanted(start + rest), f"{start}{rest} -> {got}"
