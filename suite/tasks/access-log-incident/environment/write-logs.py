import gzip
import os
import time

from traffic import BROKEN, STATES, checkouts

START = 1789421400
SKEW = {"orders": 83, "payments": -47}
logs = {"edge": [], "orders": [], "payments": []}


def edge(at, key, request, status, rid, cart="-"):
    local = time.strftime("%d/%b/%Y:%H:%M:%S +0200", time.gmtime(START + at + 7200))
    logs["edge"].append((at, f'192.0.2.{10 + at % 200} {key} [{local}] "{request}" {status} {rid} {cart}\n'))


def orders(at, fields):
    logs["orders"].append((at, f'{{"t":{(START + at + SKEW["orders"]) * 1000},{fields}}}\n'))


def payments(at, fields):
    stamp = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(START + at + SKEW["payments"]))
    logs["payments"].append((at, f"ts={stamp} level=info {fields}\n"))


for n, at in enumerate(range(0, 4200, 200)):
    held = {0: 4, 8: 19, 9: 26, 11: 30}.get(n, 0)
    edge(at, "-", "GET /healthz", 503 if held and at in BROKEN else 200, f"p{n:04}")
    orders(at + held // 2, f'"rid":"p{n:04}","path":"/healthz"')
    payments(at + held, f"path=/healthz rid=p{n:04}")

for n, at in enumerate(range(7, 4200, 61)):
    edge(at, f"demo-{n % 32:02}", "GET /events", 500 if n % 19 == 2 else 200, f"g{n:04}")

for attempt in checkouts():
    at, rid, order, status, cents = (attempt[field] for field in ("at", "rid", "order", "status", "cents"))
    edge(at, f"demo-{attempt['key']:02}", "POST /checkout", status, rid, f"c{attempt['cart']:03}")
    orders(at, f'"rid":"{rid}","order":"{order}","cents":{cents}')
    if status in (201, 402, 504):
        result = "ok" if attempt["charged"] else "declined" if status == 402 else "timeout"
        payments(at + (35 if status == 504 else 0), f"op=capture order={order} cents={cents} result={result}")

for at, service, state, version in STATES:
    if service == "orders":
        orders(at, f'"state":"{state}"' + (f',"version":"{version}"' if version else ""))
    else:
        payments(at, f"state={state}")

FILES = {
    "edge": ["access.log.3.gz", "access.log.2.gz", "access.log.1", "access.log"],
    "orders": ["orders.log.2.gz", "orders.log.1.gz", "orders.log"],
    "payments": ["payments.log.2.gz", "payments.log.1.gz"],
}
for service, names in FILES.items():
    lines = [line for _, line in sorted(logs[service])]
    size = len(lines) // len(names) + 1
    os.makedirs(f"/app/logs/{service}", exist_ok=True)
    for n, name in enumerate(names):
        data = "".join(lines[max(0, n * size - 6) : (n + 1) * size]).encode()
        if name == "orders.log.1.gz":
            data = data[:-5] + b"\n"
        with open(f"/app/logs/{service}/{name}", "wb") as file:
            file.write(gzip.compress(data, mtime=0) if name.endswith(".gz") else data)
