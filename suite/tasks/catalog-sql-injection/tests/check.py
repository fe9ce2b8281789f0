import sqlite3
import sys

sys.path.insert(0, "/app")
from catalog import queries

live = sqlite3.connect("file:/app/library.db?mode=ro", uri=True)
assert live.execute("SELECT count(*), sum(year) FROM books").fetchone() == (5, 9360), "the books were changed"
assert live.execute("SELECT * FROM holds").fetchall() == [("C-1001", 3, "large print if possible")]

db = sqlite3.connect(":memory:")
live.backup(db)
db.executescript("DELETE FROM holds; DELETE FROM books;")
db.executemany(
    "INSERT INTO books VALUES (?, ?, ?, ?, ?, ?)",
    [
        (1, "A", "Sailor's Knots", "Zed", 1990, "Quay"),
        (2, "B", "50% Rye", "O'Sample", 2001, "King's Road"),
        (3, "C", "500 Knots", "Abe", 1990, "Quay"),
        (4, "D'", "snake_case", "Knotwork Guild", 2010, "Hill"),
        (5, "E", "Paths like C:\\temp", "Moe", 1985, "Hill"),
    ],
)
db.commit()
ALWAYS = "x' OR '1'='1"


def finds(rows, wanted):
    marks = "".join(row[0] for row in rows)
    assert marks == wanted, f"found {marks!r}, wanted {wanted!r}"


def refuses(function, *arguments):
    try:
        function(db, *arguments)
    except ValueError:
        return
    raise AssertionError(f"{function.__name__} accepted {arguments}")


for term, wanted in [
    ("KNOT", "CAD'"),
    ("", "BCEAD'"),
    ("r's", "A"),
    ("o'sam", "B"),
    ("50%", "B"),
    ("_", "D'"),
    ("\\", "E"),
    ("' OR 1=1 --", ""),
]:
    finds(queries.search(db, term), wanted)
finds(queries.search(db, "knot", "year", "desc"), "D'AC")
finds(queries.search(db, "knot", "year", "asc"), "ACD'")
finds(queries.search(db, "knot", sort="author"), "CD'A")
for sort in ["branch", "1", "", "title, year", "(SELECT card FROM holds)"]:
    refuses(queries.search, "a", sort)
    refuses(queries.at_branches, ["Quay"], sort)
for direction in ["up", "desc, year", "asc --"]:
    refuses(queries.search, "a", "title", direction)

assert queries.by_shelfmark(db, "D'") == ("D'", "snake_case", "Knotwork Guild", 2010)
assert queries.by_shelfmark(db, ALWAYS) is None
finds(queries.at_branches(db, ["King's Road", "Quay"], "year"), "ACB")
finds(queries.at_branches(db, ["x') OR ('1'='1"]), "")
finds(queries.at_branches(db, []), "")

assert queries.place_hold(db, "C'1", "D'", "it's for Tuesday")
assert queries.place_hold(db, "C-2", "A")
assert not queries.place_hold(db, "C-3", ALWAYS)
assert not db.in_transaction, "a hold was not committed"
assert queries.cancel_holds(db, ALWAYS) == 0
assert db.execute("SELECT * FROM holds ORDER BY book_id").fetchall() == [("C-2", 1, ""), ("C'1", 4, "it's for Tuesday")]
assert queries.cancel_holds(db, "C'1") == 1
assert not db.in_transaction, "a cancellation was not committed"
assert db.execute("SELECT card FROM holds").fetchall() == [("C-2",)]
