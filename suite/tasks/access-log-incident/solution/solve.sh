#!/bin/bash
## Read the request and what the public was told.
cat mail/postmortem.eml status/incident.html
## Read how the logs work and what the report must hold.
cat docs/logging.md docs/incident-report.md
## List the logs and look at the accounts.
find logs -type f -printf '%6s %p\n' | sort -k2
sqlite3 data/accounts.sqlite .schema 'SELECT * FROM customers WHERE internal'
## Read the two short logs whole, and sample the others.
gzip -dc logs/edge/error.log.1.gz
cat logs/payments/payments.log
head -4 logs/edge/access.log logs/orders/orders.log
gzip -dc logs/payments/payments.log.1.gz | sed -n 1,6p
## Join each service's files in a scratch folder, dropping the lines that rotation repeated.
mkdir -p /tmp/work
gzip -dcf logs/edge/access.log* | sort -u > /tmp/work/edge.txt
gzip -dcf logs/orders/orders.log* | sort -u > /tmp/work/orders.txt
gzip -dcf logs/payments/payments.log* | sort -u > /tmp/work/payments.txt
wc -l /tmp/work/*.txt
## Load edge's requests, turning local time into Unix time.
cd /tmp/work
awk '{
  gsub(/[]["]/, ""); split($3, t, "[/:]")
  month = (index("JanFebMarAprMayJunJulAugSepOctNovDec", t[2]) + 2) / 3
  printf "%s-%02d-%sT%s:%s:%s%s:%s", t[3], month, t[1], t[4], t[5], t[6], substr($4, 1, 3), substr($4, 4)
  print "|" $2 "|" $5 " " $6 "|" $7 "|" $8 "|" $9
}' edge.txt > edge.rows
sqlite3 work.sqlite 'CREATE TABLE edge (t INT, key, request, status INT, rid, cart)' '.import edge.rows edge' \
  'UPDATE edge SET t = unixepoch(t)' 'SELECT request, status, count(*) FROM edge GROUP BY 1, 2'
## Load the orders log, skipping the line that was cut short.
sqlite3 /tmp/work/work.sqlite <<'SQL'
CREATE TEMP TABLE raw (line);
.mode ascii
.separator "\t" "\n"
.import /tmp/work/orders.txt raw
.mode list
CREATE TABLE orders AS SELECT (line ->> 't') / 1000 AS t, line ->> 'rid' AS rid, line ->> 'order' AS id,
  line ->> 'cents' AS cents, line ->> 'state' AS state, line ->> 'version' AS version FROM raw WHERE json_valid(line);
SELECT 'ignored', line FROM raw WHERE NOT json_valid(line);
SQL
## Load the payments log, without its free-text messages.
cd /tmp/work
awk -v OFS='|' '{
  sub(/ msg=.*/, ""); split("", f)
  for (i = 1; i <= NF; i++) { split($i, pair, "="); f[pair[1]] = pair[2] }
  print f["ts"], f["rid"], f["op"], f["order"], f["cents"], f["result"], f["state"]
}' payments.txt > payments.rows
sqlite3 work.sqlite 'CREATE TABLE payments (t INT, rid, op, id, cents INT, result, state)' '.import payments.rows payments' \
  'UPDATE payments SET t = unixepoch(t)' "SELECT op, result, count(*) FROM payments WHERE op <> '' GROUP BY 1, 2"
## Measure the skew on the probes. A few were held up, so take the commonest difference and not the mean.
sqlite3 incident/report.sqlite <<'SQL'
ATTACH '/tmp/work/work.sqlite' AS work;
CREATE TABLE clock_skew (service TEXT PRIMARY KEY, seconds INTEGER);
INSERT INTO clock_skew VALUES ('edge', 0);
INSERT INTO clock_skew SELECT 'orders', o.t - e.t FROM edge e JOIN orders o USING (rid)
  WHERE request = 'GET /healthz' GROUP BY 2 ORDER BY count(*) DESC LIMIT 1;
INSERT INTO clock_skew SELECT 'payments', p.t - e.t FROM edge e JOIN payments p USING (rid)
  WHERE request = 'GET /healthz' GROUP BY 2 ORDER BY count(*) DESC LIMIT 1;
SELECT * FROM clock_skew;
SQL
## Keep real customers' checkouts, split the failures into runs, and take the largest run.
sqlite3 /tmp/work/work.sqlite <<'SQL'
ATTACH '/app/data/accounts.sqlite' AS accounts;
CREATE TABLE checkouts AS SELECT edge.*, customer_id FROM edge JOIN api_keys USING (key)
  JOIN customers ON customers.id = customer_id WHERE request = 'POST /checkout' AND NOT internal;
CREATE TABLE runs AS SELECT min(t) AS first, max(t) AS last, count(*) AS failures FROM (
  SELECT t, total(gap > 120) OVER (ORDER BY t) AS run
  FROM (SELECT t, t - lag(t) OVER (ORDER BY t) AS gap FROM checkouts WHERE status >= 500)
) GROUP BY run;
CREATE TABLE outage AS SELECT * FROM runs ORDER BY failures DESC LIMIT 1;
SELECT datetime(first, 'unixepoch'), datetime(last, 'unixepoch'), failures FROM runs;
SQL
## Put the state changes and the outage on one clock.
sqlite3 incident/report.sqlite <<'SQL'
ATTACH '/tmp/work/work.sqlite' AS work;
CREATE TABLE timeline (at TEXT, service TEXT, event TEXT);
INSERT INTO timeline SELECT strftime('%Y-%m-%dT%H:%M:%SZ', t - seconds, 'unixepoch'), service, state FROM (
  SELECT t, 'orders' AS service, state FROM orders WHERE state IS NOT NULL
  UNION SELECT t, 'payments', state FROM payments WHERE state <> ''
  UNION SELECT first, 'edge', 'outage_start' FROM outage
  UNION SELECT last, 'edge', 'outage_end' FROM outage
) JOIN clock_skew USING (service) ORDER BY 1;
SELECT * FROM timeline;
SQL
## Follow each failed checkout to its order and its payment, and total by customer.
sqlite3 incident/report.sqlite <<'SQL'
ATTACH '/tmp/work/work.sqlite' AS work;
CREATE TABLE work.failed AS SELECT customer_id, cart, o.cents,
  cart NOT IN (SELECT cart FROM checkouts WHERE status = 201) AS lost, coalesce(p.cents, 0) AS refund
FROM checkouts c JOIN outage ON c.t BETWEEN first AND last JOIN orders o USING (rid)
LEFT JOIN payments p ON p.id = o.id AND op = 'capture' AND result = 'ok'
  AND p.id NOT IN (SELECT id FROM payments WHERE op = 'void' AND result = 'ok')
WHERE status >= 500;
CREATE TABLE affected_customers (customer_id INTEGER PRIMARY KEY, failed_checkouts INTEGER, lost_carts INTEGER, refund_cents INTEGER);
INSERT INTO affected_customers SELECT customer_id, count(*), count(DISTINCT iif(lost, cart, NULL)), sum(refund) FROM failed GROUP BY 1;
SELECT * FROM affected_customers;
SQL
## Work out the headline figures.
sqlite3 incident/report.sqlite <<'SQL'
ATTACH '/tmp/work/work.sqlite' AS work;
CREATE TABLE figures (name TEXT PRIMARY KEY, value INTEGER);
INSERT INTO figures VALUES
  ('outage_seconds', (SELECT last - first FROM outage)),
  ('checkouts', (SELECT count(*) FROM checkouts JOIN outage ON t BETWEEN first AND last)),
  ('failed_checkouts', (SELECT count(*) FROM failed)),
  ('affected_customers', (SELECT count(*) FROM affected_customers)),
  ('lost_carts', (SELECT sum(lost_carts) FROM affected_customers)),
  ('lost_cents', (SELECT sum(cents) FROM (SELECT DISTINCT cart, cents FROM failed WHERE lost))),
  ('refund_cents', (SELECT sum(refund) FROM failed));
SELECT * FROM figures;
SQL
## Write the summary from the tables.
sqlite3 incident/report.sqlite <<'SQL' | tee incident/summary.md
ATTACH '/tmp/work/work.sqlite' AS work;
SELECT printf('Checkout was down from %s to %s.', min(at), max(at)) FROM timeline WHERE service = 'edge';
SELECT printf('On one clock, orders %s was deployed before the payments pool ran out.', version) FROM orders WHERE state = 'deploy_finished';
SELECT printf('%d customers were affected, and refunds of %d cents are due.', count(*), sum(refund_cents)) FROM affected_customers;
SQL
