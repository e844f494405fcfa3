-- The worked severity of docs/levels.md. `sqlite3 < payments.sql` writes shop.db and dw.db.
ATTACH 'shop.db' AS shop;
ATTACH 'dw.db' AS dw;

-- Two shops, each with 5,000 payments of 10.00.
CREATE TABLE shop.payments (id INTEGER PRIMARY KEY, shop_id INTEGER, amount DECIMAL(12,2));
INSERT INTO shop.payments SELECT value, iif(value <= 5000, 1, 2), 10.00 FROM generate_series(1, 10000);

-- The copy lacks 5 of shop 1's payments, and books another 20 of them to shop 2.
CREATE TABLE dw.payments (id INTEGER PRIMARY KEY, shop_id INTEGER, amount DECIMAL(12,2));
INSERT INTO dw.payments SELECT * FROM shop.payments;
DELETE FROM dw.payments WHERE id <= 5;
UPDATE dw.payments SET shop_id = 2 WHERE id BETWEEN 6 AND 25;
