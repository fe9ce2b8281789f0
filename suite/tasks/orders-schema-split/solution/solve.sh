#!/bin/bash
## Read the design.
cat docs/split.md
## See how migrations are run, and who uses the table.
cat migrate migrate.ini migrations/001_orders.up.sql bin/add-line bin/sales-report
## Check the history and the database's version.
git --no-pager log
./migrate status
## Look at the dirt itself, quoted so that spaces and nulls show.
sqlite3 -quote data/shop.db 'SELECT * FROM orders'
## First migration: the empty tables and their constraints.
cat > migrations/002_tables.up.sql <<'SQL'
CREATE TABLE customers (
  id INTEGER PRIMARY KEY,
  email TEXT NOT NULL UNIQUE,
  name TEXT
);
CREATE TABLE order_headers (
  order_no TEXT NOT NULL PRIMARY KEY,
  customer_id INTEGER NOT NULL REFERENCES customers (id),
  placed_on TEXT NOT NULL
);
CREATE TABLE order_lines (
  line_id INTEGER PRIMARY KEY,
  order_no TEXT NOT NULL REFERENCES order_headers (order_no),
  sku TEXT NOT NULL,
  qty INTEGER NOT NULL CHECK (qty >= 1),
  unit_cents INTEGER NOT NULL CHECK (unit_cents >= 0)
);
CREATE TABLE rejected_lines (line_id INTEGER PRIMARY KEY, reason TEXT NOT NULL);
SQL
printf 'DROP TABLE %s;\n' rejected_lines order_lines order_headers customers > migrations/002_tables.down.sql
## Second: clean, reject and copy. Cents need rounding, as 19.99 times 100 falls just short of 1999.
cat > migrations/003_copy.up.sql <<'SQL'
CREATE TEMP TABLE cleaned AS
WITH trimmed AS (
  SELECT line_id, order_no, trim(customer_name) AS name, lower(trim(coalesce(customer_email, ''))) AS email,
    iif(placed LIKE '__/__/____', substr(placed, 7) || '-' || substr(placed, 4, 2) || '-' || substr(placed, 1, 2), placed) AS placed_on,
    upper(trim(sku)) AS sku, trim(coalesce(qty, '')) AS qty,
    replace(replace(replace(coalesce(unit_price, ''), ' ', ''), '$', ''), ',', '') AS price
  FROM orders
)
SELECT line_id, order_no, name, email, placed_on, sku, CAST(qty AS INTEGER) AS qty,
  CAST(round(price * 100) AS INTEGER) AS unit_cents,
  CASE
    WHEN email = '' THEN 'email'
    WHEN qty GLOB '*[^0-9]*' OR CAST(qty AS INTEGER) < 1 THEN 'qty'
    WHEN price NOT GLOB '[0-9]*' OR ltrim(price, '0123456789') NOT GLOB '.[0-9]'
      AND ltrim(price, '0123456789') NOT GLOB '.[0-9][0-9]' AND price GLOB '*[^0-9]*' THEN 'price'
  END AS reason
FROM trimmed;

UPDATE cleaned SET reason = 'duplicate'
WHERE reason IS NULL
  AND line_id NOT IN (SELECT min(line_id) FROM cleaned WHERE reason IS NULL GROUP BY order_no, sku, qty, unit_cents);

INSERT INTO rejected_lines SELECT line_id, reason FROM cleaned WHERE reason IS NOT NULL;
DELETE FROM cleaned WHERE reason IS NOT NULL;

INSERT INTO customers (email, name)
SELECT email, name FROM cleaned WHERE line_id IN (SELECT max(line_id) FROM cleaned GROUP BY email);
INSERT INTO order_headers SELECT DISTINCT order_no, id, placed_on FROM cleaned JOIN customers USING (email);
INSERT INTO order_lines SELECT line_id, order_no, sku, qty, unit_cents FROM cleaned;
DROP TABLE cleaned;
SQL
printf 'DELETE FROM %s;\n' rejected_lines order_lines order_headers customers > migrations/003_copy.down.sql
## Third: keep the old table under another name, and put a writable view in its place.
cat > migrations/004_view.up.sql <<'SQL'
ALTER TABLE orders RENAME TO orders_legacy;

CREATE VIEW orders AS
SELECT line_id, order_no, placed_on AS placed, name AS customer_name, email AS customer_email, sku, qty,
  printf('%d.%02d', unit_cents / 100, unit_cents % 100) AS unit_price
FROM order_lines JOIN order_headers USING (order_no) JOIN customers ON customers.id = customer_id;

CREATE TRIGGER orders_insert INSTEAD OF INSERT ON orders
BEGIN
  INSERT OR IGNORE INTO customers (email, name) VALUES (NEW.customer_email, NEW.customer_name);
  INSERT OR IGNORE INTO order_headers SELECT NEW.order_no, id, NEW.placed FROM customers WHERE email = NEW.customer_email;
  INSERT INTO order_lines VALUES (
    1 + max((SELECT coalesce(max(line_id), 0) FROM order_lines), (SELECT coalesce(max(line_id), 0) FROM orders_legacy)),
    NEW.order_no, NEW.sku, NEW.qty, CAST(round(NEW.unit_price * 100) AS INTEGER)
  );
END;
SQL
## Its rollback has to carry over the lines that were added in the meantime.
cat > migrations/004_view.down.sql <<'SQL'
INSERT INTO orders_legacy SELECT * FROM orders WHERE line_id NOT IN (SELECT line_id FROM orders_legacy);
DROP VIEW orders;
ALTER TABLE orders_legacy RENAME TO orders;
SQL
## Rehearse on a copy.
cp data/shop.db /tmp/rehearsal.db
DB=/tmp/rehearsal.db ./migrate up
sqlite3 /tmp/rehearsal.db 'SELECT * FROM orders' 'SELECT * FROM rejected_lines' 'PRAGMA foreign_key_check'
## Try the old scripts against the view.
export DB=/tmp/rehearsal.db
bin/add-line T-107 2025-04-01 'Trial Tearoom' trial@example.test MINT-250 2 4.35
bin/sales-report
## Roll the copy back. The only difference from the real file should be the trial line.
DB=/tmp/rehearsal.db ./migrate down 1
diff <(sqlite3 -quote data/shop.db 'SELECT * FROM orders') <(sqlite3 -quote /tmp/rehearsal.db 'SELECT * FROM orders')
## The rehearsal was clean. Migrate the real database.
./migrate up
sqlite3 data/shop.db 'PRAGMA integrity_check' 'SELECT count(*) FROM order_lines' 'SELECT count(*) FROM rejected_lines'
