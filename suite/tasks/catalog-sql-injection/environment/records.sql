INSERT INTO books (id, shelfmark, title, author, year, branch) VALUES
  (1, 'F-CAR-1', 'Alice''s Adventures in Wonderland', 'Carroll, Lewis', 1865, 'Central'),
  (2, 'F-SWI-1', 'Gulliver''s Travels', 'Swift, Jonathan', 1726, 'Harbour'),
  (3, 'F-STE-1', 'Treasure Island', 'Stevenson, Robert Louis', 1883, 'Harbour'),
  (4, 'F-VER-1', 'The Mysterious Island', 'Verne, Jules', 1875, 'St Anne''s'),
  (5, 'N-746-1', '100% Wool', 'Sample Knitting Circle', 2011, 'Central');
INSERT INTO holds (card, book_id, note) VALUES ('C-1001', 3, 'large print if possible');
