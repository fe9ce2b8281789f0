#!/bin/bash
## Read the handbook and the desk's settings.
cat handbook/tickets.html desk.ini
## Read the mail, to see which headers it really has.
tail -n +1 mailbox/*.eml
## Link ids with a union-find, so that replies to a message we lack still join up.
cat > tickets.py <<'PY'
"""Summarise a folder of mail as tickets: tickets.py MAIL_DIR OUT_JSON"""
import configparser
import json
import os
import re
import sys
from datetime import timezone
from email.header import decode_header, make_header
from email.parser import HeaderParser
from email.utils import parseaddr, parsedate_to_datetime

folder, target = sys.argv[1:]
config = configparser.ConfigParser()
config.read(os.path.join(os.path.dirname(os.path.abspath(__file__)), "desk.ini"))
staff = {address.strip().lower() for address in config["desk"]["staff"].split(",")}
parents, messages = {}, {}


def root(key):
    while key in parents:
        key = parents[key]
    return key


for name in os.listdir(folder):
    if not name.endswith(".eml"):
        continue
    with open(os.path.join(folder, name), encoding="utf-8", errors="replace") as file:
        mail = HeaderParser().parse(file)
    if mail.get("Auto-Submitted", "no").strip().lower() != "no":
        continue
    key = mail["Message-ID"].strip()
    sent = parsedate_to_datetime(mail["Date"]).astimezone(timezone.utc)
    messages[key] = (sent, parseaddr(mail["From"])[1].lower(), str(make_header(decode_header(mail["Subject"]))))
    for other in re.findall(r"<[^>]+>", mail.get("In-Reply-To", "") + mail.get("References", "")):
        if root(other) != root(key):
            parents[root(key)] = root(other)

threads = {}
for key in sorted(messages, key=messages.get):
    threads.setdefault(root(key), []).append(messages[key])

tickets = []
for thread in threads.values():
    opened, customer, subject = thread[0]
    replies = [sent for sent, sender, _ in thread if sender in staff]
    tickets.append({
        "subject": re.sub(r"(?i)^((re|fwd):\s*)+", "", subject),
        "customer": customer,
        "opened": f"{opened:%Y-%m-%dT%H:%M:%SZ}",
        "messages": len(thread),
        "first_reply_minutes": int((replies[0] - opened).total_seconds() // 60) if replies else None,
        "status": "answered" if thread[-1][1] in staff else "waiting",
    })
with open(target, "w", encoding="utf-8") as out:
    json.dump(tickets, out, indent=2, ensure_ascii=False)
PY
## Run it on the mailbox and read the result.
python3 -S tickets.py mailbox tickets.json && cat tickets.json
