CREATE TABLE lots (
  id INTEGER PRIMARY KEY,
  species_id INTEGER NOT NULL REFERENCES species (id),
  weight TEXT
);
