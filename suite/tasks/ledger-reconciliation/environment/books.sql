BEGIN;
CREATE TABLE invoices (
  reference TEXT PRIMARY KEY,
  client TEXT NOT NULL,
  eur_cents INTEGER NOT NULL,
  state TEXT NOT NULL CHECK (state IN ('issued', 'void'))
);
INSERT INTO invoices VALUES
  ('INV-3101', 'Sample Press', 145000, 'issued'),
  ('INV-3102', 'Example Museum', 46800, 'issued'),
  ('INV-3103', 'Muster Verlag', 210050, 'issued'),
  ('INV-3104', 'Muster Büro', 60000, 'issued'),
  ('INV-3105', 'Demo Games', 73600, 'issued'),
  ('INV-3106', 'Placeholder Films', 50000, 'issued'),
  ('INV-3107', 'Sample Clinic', 32000, 'issued'),
  ('INV-3108', 'Example Tours', 18000, 'void'),
  ('INV-3109', 'Muster Hotel', 27500, 'issued'),
  ('INV-3110', 'Demo Labs', 9000, 'issued');
COMMIT;
