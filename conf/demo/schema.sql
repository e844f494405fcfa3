-- The shop is `main`, and its copy is `ods`. Each table there adds dt, the day that a sync loaded.

CREATE TABLE orders (order_id INTEGER PRIMARY KEY, shop_id INTEGER, status TEXT, amount DECIMAL(12,2),
                     created_at DATETIME, updated_at DATETIME);
CREATE TABLE payments (payment_id INTEGER PRIMARY KEY, method TEXT, amount DECIMAL(12,2), created_at DATETIME);
CREATE TABLE refunds (refund_id INTEGER PRIMARY KEY, amount DECIMAL(12,2), created_at DATETIME);
CREATE TABLE customers (customer_id INTEGER PRIMARY KEY, name TEXT, address TEXT, phone TEXT, created_at DATETIME);
CREATE TABLE order_items (item_id INTEGER PRIMARY KEY, sku TEXT, quantity INTEGER, created_at DATETIME);
CREATE TABLE shipments (shipment_id INTEGER PRIMARY KEY, carrier TEXT, created_at DATETIME);
CREATE TABLE stock_moves (move_id INTEGER PRIMARY KEY, quantity INTEGER, created_at DATETIME);
CREATE TABLE reviews (review_id INTEGER PRIMARY KEY, stars INTEGER, created_at DATETIME);
CREATE TABLE page_views (view_id INTEGER PRIMARY KEY, created_at DATETIME);
CREATE TABLE coupons (coupon_id INTEGER PRIMARY KEY, created_at DATETIME);

CREATE TABLE ods.ods_orders (order_id INTEGER NOT NULL, shop_id INTEGER, status TEXT, amount DECIMAL(12,2),
                             created_at DATETIME, updated_at DATETIME, dt DATE);
CREATE TABLE ods.ods_payments (payment_id INTEGER NOT NULL, method TEXT, amount DECIMAL(12,2),
                               created_at DATETIME, dt DATE);
CREATE TABLE ods.ods_refunds (refund_id INTEGER NOT NULL, amount DECIMAL(12,2), created_at DATETIME, dt DATE);
CREATE TABLE ods.ods_customers (customer_id INTEGER NOT NULL, name TEXT, address TEXT, phone TEXT,
                                created_at DATETIME, dt DATE);
CREATE TABLE ods.ods_order_items (item_id INTEGER NOT NULL, sku TEXT, quantity INTEGER, created_at DATETIME, dt DATE);
CREATE TABLE ods.ods_shipments (shipment_id INTEGER NOT NULL, carrier TEXT, created_at DATETIME, dt DATE);
CREATE TABLE ods.ods_stock_moves (move_id INTEGER NOT NULL, quantity INTEGER, created_at DATETIME, dt DATE);
CREATE TABLE ods.ods_reviews (review_id INTEGER NOT NULL, stars INTEGER, created_at DATETIME, dt DATE);
CREATE TABLE ods.ods_page_views (view_id INTEGER NOT NULL, created_at DATETIME, dt DATE);
CREATE TABLE ods.ods_coupons (coupon_id INTEGER NOT NULL, created_at DATETIME, dt DATE);
