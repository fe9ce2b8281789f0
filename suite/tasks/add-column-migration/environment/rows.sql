CREATE TABLE schema_migrations (name TEXT PRIMARY KEY);
INSERT INTO schema_migrations VALUES ('0001_create_species.sql'), ('0002_create_lots.sql'), ('0003_add_lot_shelf.sql');
INSERT INTO species VALUES (1, 'Papaver rhoeas'), (2, 'Vicia faba'), (3, 'Orchis mascula');
INSERT INTO lots VALUES
  (1, 1, '12.5 g', 'A1'), (2, 2, '1.2 kg', 'C4'), (3, 3, '340 mg', 'A2'), (4, 1, '1.005g', 'A1'),
  (5, 2, '2 KG', 'C4'), (6, 3, 'missing', 'intake'), (7, 1, '', 'intake'), (8, 2, '0 g', 'C5'), (9, 3, NULL, 'A2');
