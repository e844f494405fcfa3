-- The example of the README and docs/getting-started.md. `sqlite3 < orders.sql` writes shop.db and dw.db.
ATTACH 'shop.db' AS shop;
ATTACH 'dw.db' AS dw;

CREATE TABLE shop.orders (order_id INTEGER PRIMARY KEY, amount DECIMAL(12,2), created_at DATETIME);
INSERT INTO shop.orders VALUES
  (1, 20.00, '2026-12-24 09:00:00'),
  (2, 35.50, '2026-12-24 11:30:00'),
  (3, 12.00, '2026-12-24 15:10:00'),
  (4, 32.50, '2026-12-24 23:50:00');

-- In the warehouse's copy, order 2 has the wrong amount and order 4 is missing.
CREATE TABLE dw.ods_orders (order_id INTEGER PRIMARY KEY, amount DECIMAL(12,2), created_at DATETIME, dt DATE);
INSERT INTO dw.ods_orders VALUES
  (1, 20.00, '2026-12-24 09:00:00', '2026-12-24'),
  (2, 30.50, '2026-12-24 11:30:00', '2026-12-24'),
  (3, 12.00, '2026-12-24 15:10:00', '2026-12-24');
