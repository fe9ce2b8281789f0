INSERT INTO orders VALUES
  (1, 'T-100', '2025-01-06', 'Corner Cafe', 'cafe@example.test', 'ASSAM-1KG', '4', '19.99'),
  (2, 'T-100', '2025-01-06', 'Corner Cafe', 'cafe@example.test', 'SENCHA-500', '2', '$24.5'),
  (3, 'T-101', '03/02/2025', 'Station Hotel', ' Hotel@Example.test', 'URN-20L', '1', '$1,204.00'),
  (4, 'T-101', '03/02/2025', 'Station Hotel', 'hotel@example.test', 'earl-1kg ', ' 10', '17'),
  (5, 'T-101', '2025-02-03', 'Station Hotel', 'hotel@example.test', 'EARL-1KG', '10', '17.00'),
  (6, 'T-102', '2025-02-11', 'Walk-in', NULL, 'MINT-250', '1', '4.35'),
  (7, 'T-103', '2025-03-01', ' The Corner Cafe ', 'CAFE@example.test', 'ASSAM-1KG', '6', ' 19.99'),
  (8, 'T-103', '2025-03-01', 'Corner Caff', 'cafe@example.test', 'MINT-250', '2 boxes', '4.35'),
  (9, 'T-104', '15/03/2025', 'Rowing Club', 'club@example.test', 'CHAI-500', '3', '8.20'),
  (10, 'T-104', '15/03/2025', 'Rowing Club', 'club@example.test', 'SAMPLER', '1', '0'),
  (11, 'T-105', '2025-03-20', 'Book Shop', 'books@example.test', 'OOLONG-250', '1', 'TBC'),
  (12, 'T-106', '2025-03-21', 'Walk-in', '  ', 'CHAI-500', '0', '8.20');
