CREATE TABLE orders (
  line_id INTEGER PRIMARY KEY,
  order_no TEXT,
  placed TEXT,
  customer_name TEXT,
  customer_email TEXT,
  sku TEXT,
  qty TEXT,
  unit_price TEXT
);
CREATE INDEX orders_by_number ON orders (order_no);
