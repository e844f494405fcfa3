-- For docs/init.md: a shop, and its ODS after the loads of 2026-12-23 and 2026-12-24.
.open shop.db
create table orders (id integer primary key, amount_fen int, created_at timestamp);
create table refunds (id integer primary key, reason text, created_at timestamp);
create table users (id integer primary key, mobile text, password text, is_deleted int);

with recursive numbers (n) as (select 1 union all select n + 1 from numbers where n < 96)
insert into orders select n, n * 7919 % 50000, datetime('2026-12-23', (n * 30 - 10) || ' minutes') from numbers;
insert into refunds select id, 'reason ' || id, created_at from orders where id % 2 = 0;
insert into users select id, 13800000000 + id * 104729, hex(id), id % 8 = 0 from orders;

attach 'dw.db' as dw;
create table dw.ods_orders (order_id int, amount decimal(9, 2), created_at timestamp, dt text);
create table dw.ods_refunds (id int, reason text, created_at timestamp, dt text);
create table dw.ods_users (id int, mobile text, is_deleted int, dt text);
insert into dw.ods_orders select id, amount_fen / 100.0, created_at, date(created_at) from orders;
insert into dw.ods_refunds select *, date(created_at) from refunds;
insert into dw.ods_users select id, substr(mobile, 1, 3) || '****' || substr(mobile, -4), is_deleted, '2026-12-24'
from users where not is_deleted;
