-- Periodicals are catalogued elsewhere.
CREATE TABLE books (
  id INTEGER PRIMARY KEY,
  shelfmark TEXT NOT NULL UNIQUE,
  title TEXT NOT NULL,
  author TEXT NOT NULL,
  year INTEGER NOT NULL,
  branch TEXT NOT NULL
);

CREATE TABLE holds (
  card TEXT NOT NULL,
  book_id INTEGER NOT NULL REFERENCES books (id),
  note TEXT NOT NULL DEFAULT ''
);
