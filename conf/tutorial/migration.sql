-- The example of docs/migrations.md. new.db has every row of old.db, but not all that guarded them.
ATTACH 'old.db' AS old;
CREATE TABLE old.users (id integer PRIMARY KEY, mail text UNIQUE);
CREATE TABLE old.bills (id integer PRIMARY KEY, user_id int REFERENCES users ON DELETE CASCADE,
                        amount numeric CONSTRAINT positive CHECK (amount > 0));
CREATE VIEW old.big_bills AS SELECT * FROM bills WHERE amount > 100;
INSERT INTO old.users VALUES (1, 'ann@example.com');
INSERT INTO old.bills VALUES (1, 1, 12.5), (2, 1, 300);

ATTACH 'new.db' AS new;
CREATE TABLE new.users (id integer PRIMARY KEY, mail text UNIQUE);
CREATE TABLE new.bills (id integer PRIMARY KEY, user_id int REFERENCES users, amount numeric);
CREATE VIEW new.big_bills AS SELECT * FROM bills WHERE amount > 1000;
INSERT INTO new.users SELECT * FROM old.users;
INSERT INTO new.bills SELECT * FROM old.bills;
