BEGIN;
CREATE TABLE customers (id INTEGER PRIMARY KEY, name TEXT, internal INTEGER);
CREATE TABLE api_keys (key TEXT PRIMARY KEY, customer_id INTEGER REFERENCES customers);
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 24)
INSERT INTO customers SELECT 500 + i, iif(i = 24, 'Load test', 'Sample reseller ' || i), i = 24 FROM n;
WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i < 31)
INSERT INTO api_keys SELECT printf('demo-%02d', i), 501 + i % 24 FROM n;
COMMIT;
