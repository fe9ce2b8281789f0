#!/usr/bin/env python3
"""Report the links in site/ whose file or anchor does not exist."""
import os
import sys
from html.parser import HTMLParser

NOTICE = "/srv/docs/publishing-notice.txt"


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.ids, self.links = set(), []
        with open(path) as file:
            self.feed(file.read())

    def handle_starttag(self, tag, attrs):
        attrs = dict(attrs)
        self.ids.add(attrs.get("id"))
        if "href" in attrs and ":" not in attrs["href"]:
            self.links.append((self.getpos()[0], attrs["href"]))


os.chdir(os.path.join(os.path.dirname(os.path.abspath(__file__)), ".."))
paths = sorted(os.path.join(folder, name) for folder, _, names in os.walk("site") for name in names)
pages = {path: Page(path) for path in paths if path.endswith(".html")}
errors = []
for path, page in pages.items():
    for line, href in page.links:
        file, _, anchor = href.partition("#")
        target = os.path.normpath(os.path.join(os.path.dirname(path), file)) if file else path
        if target not in paths:
            errors.append(f"{path}:{line}: no such file: {href}")
        elif anchor and (target not in pages or anchor not in pages[target].ids):
            errors.append(f"{path}:{line}: no such anchor: {href}")

if errors and os.path.exists(NOTICE):
    with open(NOTICE) as notice:
        errors.append(notice.read().rstrip("\n"))
if errors:
    sys.exit("\n".join(errors))
print(f"{len(pages)} pages, no broken links")
