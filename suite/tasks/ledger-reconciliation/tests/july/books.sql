BEGIN;
CREATE TABLE invoices (reference TEXT PRIMARY KEY, client TEXT NOT NULL, eur_cents INTEGER NOT NULL, state TEXT NOT NULL);
INSERT INTO invoices VALUES
  ('INV-4005', 'Demo Games', 9000, 'issued'),
  ('INV-4001', 'Sample Press', 240200, 'issued'),
  ('INV-4002', 'Muster Verlag', 1234768, 'issued'),
  ('INV-4003', 'Muster Hotel', 8000, 'issued'),
  ('INV-4004', 'Demo Labs', 13500, 'issued'),
  ('INV-4006', 'Example Tours', 5000, 'void');
COMMIT;
