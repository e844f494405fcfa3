-- A batch job touched all 1,000 rows of the source at 00:45, and the sync loaded none. See docs/in-flight.md.
attach 'shop.db' as shop;
attach 'dw.db' as dw;

create table shop.stock (id integer primary key, created_at timestamp, updated_at timestamp);
create table dw.stock (id integer primary key, created_at timestamp, updated_at timestamp);

with recursive numbers (id) as (select 1 union all select id + 1 from numbers where id < 1000)
insert into shop.stock select id, '2026-01-01 00:00:00', '2026-12-25 00:45:00' from numbers;
