-- What goes wrong in the night's sync. `today` has the day and its number, from 1 to 28.

-- The job is retried after a time-out, and loads the morning twice.
INSERT INTO ods_order_items
SELECT i.* FROM ods_order_items i, today WHERE dt = day AND number IN (6, 19) AND time(created_at) < '09:00';

-- A flaky link cuts the load short, again and again.
DELETE FROM ods_shipments WHERE dt = (SELECT day FROM today WHERE number IN (3, 9, 12, 17, 22, 25))
                            AND time(created_at) > (SELECT printf('%d:00', 18 + number % 5) FROM today);

-- The job does not run at all.
DELETE FROM ods_orders WHERE dt = (SELECT day FROM today WHERE number = 11);

-- A new type for the column drops the cents, until it is rolled back.
UPDATE ods_payments SET amount = round(amount) WHERE dt = (SELECT day FROM today WHERE number IN (14, 15));

-- Cancelled moves are deleted in the shop but stay in the copy: a few at first, then more each day.
DELETE FROM stock_moves WHERE move_id IN (SELECT number * 10000 + 40 * value FROM today, generate_series(1, 28)
                                          WHERE value <= number - 18);

-- Orders are changed after the sync has copied them.
UPDATE orders SET status = 'refunded', amount = round(amount / 2, 2), updated_at = datetime(created_at, '+40 minutes')
WHERE order_id IN (SELECT number * 10000 + value FROM today, json_each('[300, 633, 912]') WHERE number = 28);

-- A new loader has the wrong character set, cuts long text, and writes non-breaking spaces.
UPDATE ods_customers SET name = replace(replace(replace(replace(name, 'ë', '?'), 'ü', '?'), '李', '?'), '娜', '?')
WHERE dt = (SELECT day FROM today WHERE number = 28) AND customer_id % 10000 <= 160;
UPDATE ods_customers SET address = substr(address, 1, 20)
WHERE dt = (SELECT day FROM today WHERE number = 28) AND customer_id % 10000 IN (400, 520);
UPDATE ods_customers SET name = replace(name, ' ', char(160)), phone = replace(phone, '-', '')
WHERE dt = (SELECT day FROM today WHERE number = 28) AND customer_id % 10000 = 620;
