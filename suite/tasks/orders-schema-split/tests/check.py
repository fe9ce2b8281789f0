import os
import sqlite3
import sys

PATH = os.environ["DB"] = sys.argv[1]
LEGACY = [
    (2, "W-1", "09/11/2024", "Old Name", " Deli@Example.test ", " puer-1 ", "3", "$ 1,000.1"),
    (3, "W-1", "2024-11-09", "Old Name", "deli@example.test", "ROOIBOS", " 12 ", "0.29"),
    (5, "W-2", "2024-12-01", " Baker's Deli ", "DELI@example.test", "PUER-1", "3", "1000.10"),
    (6, "W-1", "2024-11-09", "Duplicate Name", "deli@example.test", "PUER-1", "03", "1000.10"),
    (7, "W-3", "31/12/2024", "Inn", "inn@example.test", "MATE", "1.5", "2"),
    (8, "W-3", "31/12/2024", "Inn", "inn@example.test", "MATE", "1", "2"),
    (9, "W-3", "31/12/2024", "Inn", "inn@example.test", "MATE", "1", "0"),
    (10, "W-4", "2025-01-02", "Nobody", None, "MATE", "0", "x"),
    (11, "W-5", "2025-01-02", "Nobody", " ", "MATE", "1", "2"),
    (12, "W-6", "2025-01-03", "Kiosk", "kiosk@example.test", "MATE", "-1", "x"),
    (13, "W-6", "2025-01-03", "Kiosk", "kiosk@example.test", "MATE", None, "2"),
    (14, "W-6", "2025-01-03", "Kiosk", "kiosk@example.test", "MATE", "0", "2"),
    (15, "W-6", "2025-01-03", "Kiosk", "kiosk@example.test", "MATE", "1", "2.345"),
    (16, "W-6", "2025-01-03", "Kiosk", "kiosk@example.test", "MATE", "1", "-2.00"),
    (17, "W-6", "2025-01-03", "Kiosk", "kiosk@example.test", "MATE", "1", None),
    (40, "W-6", "2025-01-03", "Kiosk", "kiosk@example.test", "MATE", "1", "2 each"),
]
DELI, INN = ("Baker's Deli", "deli@example.test"), ("Inn", "inn@example.test")
VIEW = [
    (2, "W-1", "2024-11-09", *DELI, "PUER-1", "3", "1000.10"),
    (3, "W-1", "2024-11-09", *DELI, "ROOIBOS", "12", "0.29"),
    (5, "W-2", "2024-12-01", *DELI, "PUER-1", "3", "1000.10"),
    (8, "W-3", "2024-12-31", *INN, "MATE", "1", "2.00"),
    (9, "W-3", "2024-12-31", *INN, "MATE", "1", "0.00"),
]
REJECTED = {"duplicate": [6], "email": [10, 11], "qty": [7, 12, 13, 14], "price": [15, 16, 17, 40]}
OBJECTS = "SELECT type, name FROM sqlite_master WHERE name NOT LIKE 'sqlite%' ORDER BY name"


def query(sql, path=PATH):
    db = sqlite3.connect(path)
    try:
        db.execute("PRAGMA foreign_keys = ON")
        return db.execute(sql).fetchall()
    finally:
        db.close()


def expect(sql, wanted, path=PATH):
    rows = query(sql, path)
    assert rows == wanted, f"{sql}: got {rows}, wanted {wanted}"


def run(*command):
    assert os.spawnv(os.P_WAIT, command[0], command) == 0, f"{command} failed"


def view():
    return [(*row[:6], str(row[6]), row[7]) for row in query("SELECT * FROM orders ORDER BY line_id")]


LIVE = "/app/data/shop.db"
[(version,)] = query("PRAGMA user_version", LIVE)
assert version >= 4, f"the database is at version {version}"
expect("SELECT count(*), sum(qty * unit_cents) FROM order_lines", [(7, 164750)], LIVE)
expect("SELECT line_id FROM rejected_lines ORDER BY 1", [(5,), (6,), (8,), (11,), (12,)], LIVE)
expect("SELECT count(*) FROM orders", [(7,)], LIVE)

db = sqlite3.connect(PATH)
db.executescript(open("/app/migrations/001_orders.up.sql").read() + "PRAGMA user_version = 1;")
db.executemany("INSERT INTO orders VALUES (?, ?, ?, ?, ?, ?, ?, ?)", LEGACY)
db.commit()
db.close()
objects, columns = query(OBJECTS), query("PRAGMA table_info(orders)")

run("/app/migrate", "up")
expect("PRAGMA user_version", [(version,)])
expect("SELECT type FROM sqlite_master WHERE name = 'orders'", [("view",)])
expect("SELECT name FROM pragma_table_info('orders')", [(column[1],) for column in columns])
expect("SELECT name, email FROM customers ORDER BY email", [DELI, INN])
expect(
    "SELECT order_no, email, placed_on FROM order_headers LEFT JOIN customers ON id = customer_id ORDER BY 1",
    [("W-1", DELI[1], "2024-11-09"), ("W-2", DELI[1], "2024-12-01"), ("W-3", INN[1], "2024-12-31")],
)
expect(
    "SELECT line_id, qty, unit_cents FROM order_lines WHERE typeof(unit_cents) = 'integer' ORDER BY 1",
    [(2, 3, 100010), (3, 12, 29), (5, 3, 100010), (8, 1, 200), (9, 1, 0)],
)
expect(
    "SELECT line_id, reason FROM rejected_lines ORDER BY 1",
    sorted((line, reason) for reason, lines in REJECTED.items() for line in lines),
)
assert view() == VIEW, view()

for sql in [
    "UPDATE customers SET email = 'same@example.test'",
    "UPDATE order_headers SET customer_id = 999",
    "UPDATE order_lines SET order_no = 'none'",
    "UPDATE order_lines SET qty = 0",
    "UPDATE order_lines SET unit_cents = -1",
]:
    try:
        query(sql)
    except sqlite3.IntegrityError:
        continue
    raise AssertionError(f"no constraint stops: {sql}")

run("/app/bin/add-line", "W-3", "2024-12-31", "Another Name", INN[1], "CHAI", "2", "19.99")
run("/app/bin/add-line", "W-7", "2025-02-02", "Spa", "spa@example.test", "MINT", "5", "4.35")
added = view()[len(VIEW) :]
assert [row[1:] for row in added] == [
    ("W-3", "2024-12-31", *INN, "CHAI", "2", "19.99"),
    ("W-7", "2025-02-02", "Spa", "spa@example.test", "MINT", "5", "4.35"),
], added
assert added[0][0] > 40, "a line_id was not above the rejected ones"
expect("SELECT unit_cents FROM order_lines WHERE line_id > 40 ORDER BY line_id", [(1999,), (435,)])

run("/app/migrate", "down", "1")
expect(OBJECTS, objects)
expect("PRAGMA table_info(orders)", columns)
expect("SELECT * FROM orders ORDER BY line_id", LEGACY + added)

run("/app/migrate", "up")
assert view() == VIEW + added, view()
