-- One day's trade in the shop. `today` has the day and its number, from 1 to 28.

-- Events spread over the day, more of them at the weekend. `dice` is pseudo-random, so every demo is the same.
CREATE TEMP TABLE events AS
WITH RECURSIVE size AS (SELECT 1200 + number * 8 + number * 37 % 11 * 14
                               + (strftime('%w', day) IN ('0', '6')) * 420 AS total, * FROM today),
     counter AS (SELECT 1 AS i UNION ALL SELECT i + 1 FROM counter, size WHERE i < total)
SELECT i, number * 10000 + i AS id, (i * i * 31 + i * 7919 + number * 104729) % 9973 AS dice,
       datetime(day, '+' || (i * 86000 / total) || ' seconds') AS at
FROM counter, size;

INSERT INTO orders SELECT id, 1 + dice % 5, 'paid', (900 + dice * 3) / 100.0, at, at FROM events WHERE i % 3 = 0;
INSERT INTO payments
SELECT id, CASE dice % 3 WHEN 0 THEN 'card' WHEN 1 THEN 'wallet' ELSE 'transfer' END, (900 + dice * 3) / 100.0, at
FROM events WHERE i % 3 = 0;
INSERT INTO refunds SELECT id, (500 + dice) / 100.0, at FROM events WHERE i % 30 = 0;
INSERT INTO order_items SELECT id, 'SKU-' || dice, 1 + dice % 4, at FROM events WHERE i % 2 = 0;
INSERT INTO shipments SELECT id, iif(dice % 2, 'road', 'air'), at FROM events WHERE i % 4 = 0;
INSERT INTO stock_moves SELECT id, 1 + dice % 9, at FROM events;
INSERT INTO reviews (review_id, stars, created_at) SELECT id, 1 + dice % 5, at FROM events WHERE i % 15 = 0;
INSERT INTO coupons SELECT id, at FROM events WHERE i % 25 = 0;

INSERT INTO customers
SELECT id, json_extract('["王小明", "Ana Souza", "Zoë Müller", "李娜", "Sam Carter"]', '$[' || (i / 20 % 5) || ']'),
       (1 + dice % 200) || ' Harbour Road, Building ' || (1 + dice % 9), printf('555-01%02d', dice % 100), at
FROM events WHERE i % 20 = 0;

-- On day 24 the tracker is down from the early morning, so both sides agree on far too few rows.
INSERT INTO page_views SELECT id, at FROM events, today WHERE number <> 24 OR time(at) < '04:00';

-- On the last day a release of the shop stops recording how people paid, and lets a few quantities be negative.
UPDATE payments SET method = NULL WHERE payment_id > (SELECT number * 10000 FROM today WHERE number = 28);
UPDATE order_items SET quantity = -quantity
WHERE item_id IN (SELECT number * 10000 + value FROM today, json_each('[300, 630, 900]') WHERE number = 28);
