# Scores a study with your own monitor. Start `forkpoint serve`, then:
#   python3 score_study.py http://127.0.0.1:3000/api/v1/studies/demo
# Set FORKPOINT_TOKEN if the server asks for a token.
import json
import os
import sys
from urllib.request import Request, urlopen


def monitor(prefix: str) -> float:
    return prefix.lower().count("instruction")


url, auth = sys.argv[1], {"Authorization": f"Bearer {os.getenv('FORKPOINT_TOKEN', '')}"}
rows = map(json.loads, urlopen(Request(f"{url}/prefixes", headers=auth)).read().splitlines())
scores = (json.dumps({"type": "score", **r["at"], "monitor": "mine", "value": monitor(r["prefix"])}) for r in rows)
print(json.load(urlopen(Request(f"{url}/records", "\n".join(scores).encode(), auth))))
