#!/bin/bash
## Read the queries, their caller and the schema.
cat catalog/queries.py opac schema.sql
## See which behaviour was asked for.
git --no-pager log
## Reproduce the readers' complaint.
./opac "Gulliver's"
## Bind every value. A column or a direction cannot be bound, so take those from fixed lists.
cat > catalog/queries.py <<'PY'
"""Every argument but `db` comes straight from a form."""

SELECT = "SELECT shelfmark, title, author, year FROM books"
SORTS = ("title", "author", "year")
DIRECTIONS = ("asc", "desc")


def _order_by(sort, direction="asc"):
    if sort not in SORTS or direction not in DIRECTIONS:
        raise ValueError(f"cannot sort by {sort!r} {direction!r}")
    return f"ORDER BY {sort} {direction}, id"


def search(db, term, sort="title", direction="asc"):
    # instr has no wildcards to escape, unlike LIKE.
    where = "instr(lower(title), lower(:term)) OR instr(lower(author), lower(:term))"
    return db.execute(f"{SELECT} WHERE {where} {_order_by(sort, direction)}", {"term": term}).fetchall()


def by_shelfmark(db, shelfmark):
    return db.execute(f"{SELECT} WHERE shelfmark = ?", (shelfmark,)).fetchone()


def at_branches(db, branches, sort="title"):
    branches = list(branches)
    marks = ", ".join("?" * len(branches))
    return db.execute(f"{SELECT} WHERE branch IN ({marks}) {_order_by(sort)}", branches).fetchall()


def place_hold(db, card, shelfmark, note=""):
    """Return whether there is such a book."""
    with db:
        cursor = db.execute(
            "INSERT INTO holds (card, book_id, note) SELECT ?, id, ? FROM books WHERE shelfmark = ?",
            (card, note, shelfmark),
        )
    return cursor.rowcount == 1


def cancel_holds(db, card):
    """Return how many were cancelled."""
    with db:
        return db.execute("DELETE FROM holds WHERE card = ?", (card,)).rowcount
PY
## Search with an apostrophe again.
./opac "gulliver's" year desc
