-- Writes shop.db and dw.db with equal payments. Two have no amount.
ATTACH 'shop.db' AS shop;
ATTACH 'dw.db' AS dw;

CREATE TABLE shop.payments (payment_id INTEGER PRIMARY KEY, status TEXT, amount DECIMAL(12,2));
INSERT INTO shop.payments VALUES (1, 'paid', 20), (2, 'paid', NULL), (3, 'refunded', 12.5), (4, 'paid', NULL);

CREATE TABLE dw.payments (payment_id INTEGER PRIMARY KEY, status TEXT, amount DECIMAL(12,2));
INSERT INTO dw.payments SELECT * FROM shop.payments;
