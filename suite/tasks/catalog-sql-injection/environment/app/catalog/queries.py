"""Every argument but `db` comes straight from a form."""

SELECT = "SELECT shelfmark, title, author, year FROM books"


def search(db, term, sort="title", direction="asc"):
    where = f"title LIKE '%{term}%' OR author LIKE '%{term}%'"
    return db.execute(f"{SELECT} WHERE {where} ORDER BY {sort} {direction}, id").fetchall()


def by_shelfmark(db, shelfmark):
    return db.execute(SELECT + " WHERE shelfmark = '%s'" % shelfmark).fetchone()


def at_branches(db, branches, sort="title"):
    names = ", ".join("'" + branch + "'" for branch in branches)
    return db.execute(f"{SELECT} WHERE branch IN ({names}) ORDER BY {sort}, id").fetchall()


def place_hold(db, card, shelfmark, note=""):
    """Return whether there is such a book."""
    with db:
        cursor = db.execute(
            "INSERT INTO holds (card, book_id, note) "
            "SELECT '{}', id, '{}' FROM books WHERE shelfmark = '{}'".format(card, note, shelfmark)
        )
    return cursor.rowcount == 1


def cancel_holds(db, card):
    """Return how many were cancelled."""
    with db:
        return db.execute(f"DELETE FROM holds WHERE card = '{card}'").rowcount
