ALTER TABLE lots ADD COLUMN shelf TEXT NOT NULL DEFAULT 'intake';
CREATE INDEX lots_by_shelf ON lots (shelf);
