-- The timeline of docs/in-flight.md. `sqlite3 < in-flight.sql` writes shop.db and dw.db.
ATTACH 'shop.db' AS shop;
ATTACH 'dw.db' AS dw;

CREATE TABLE shop.orders (order_id INTEGER PRIMARY KEY, status TEXT, updated_at DATETIME);
INSERT INTO shop.orders VALUES
  (1, 'shipped', '2026-12-25 00:10:00'),
  (2, 'shipped', '2026-12-25 00:40:00'),
  (3, 'paid',    '2026-12-25 00:55:00');

-- The sync read the source at 00:30. It should have brought order 1's update, and could not have seen the others.
CREATE TABLE dw.orders (order_id INTEGER PRIMARY KEY, status TEXT, updated_at DATETIME);
INSERT INTO dw.orders VALUES
  (1, 'paid', '2026-12-24 09:00:00'),
  (2, 'paid', '2026-12-24 11:30:00');
