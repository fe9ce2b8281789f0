"""The evening's simulated traffic. Times are true seconds after 21:30 UTC."""

BROKEN = range(1340, 2650)
STATES = [
    (1265, "orders", "deploy_started", "7.31.0"),
    (1310, "orders", "deploy_finished", "7.31.0"),
    (1333, "payments", "pool_exhausted", None),
    (1720, "orders", "breaker_opened", None),
    (2105, "payments", "restarted", None),
    (2580, "orders", "rollback_finished", "7.30.2"),
    (2652, "payments", "pool_recovered", None),
    (2671, "orders", "breaker_closed", None),
]
seed = 914


def draw(n):
    global seed
    seed = (seed * 1103515245 + 12345) % 2**31
    return (seed >> 8) % n


def checkouts():
    attempts = []
    for cart in range(170):
        at, key, cents = cart * 23 + draw(20), draw(32), 1500 + 250 * draw(60)
        for _ in range(3):
            if at in BROKEN and draw(10):
                status = 503 if 1720 <= at < 2105 else 504
            elif cart in (17, 150) and not any(other["cart"] == cart for other in attempts):
                status = 502
            else:
                status = 201 if draw(14) else 402
            charged = status == 201 or (status == 504 and draw(3) == 0)
            attempts.append({"at": at, "key": key, "cart": cart, "cents": cents, "status": status, "charged": charged})
            if status < 500 or draw(3) == 0:
                break
            at += 30 + draw(500)
    for n in range(4):
        attempts.append({"at": 2690 + 40 * n, "key": 23, "cart": 900 + n, "cents": 100, "status": 500, "charged": False})
    attempts.sort(key=lambda attempt: attempt["at"])
    for n, attempt in enumerate(attempts):
        attempt.update(rid=f"r{n * 7919 % 65536:04x}", order=f"o{7000 + n}")
    return attempts
