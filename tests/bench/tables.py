"""The benchmark's table, with the same rows in each engine, and the SQL that it is measured against."""

COLUMNS = ["id", "account_id", "shop_id", "amount", "balance", "status", "memo", "created_at", "updated_at", "dt"]


def create(database, name, rows, key="bigint primary key", id_sql="i", amount_sql="0"):
    mysql = database.engine == "mysql"
    time = "datetime(3)" if mysql else "timestamp(3)"

    def after(milliseconds):
        if mysql:
            return f"timestamp '2026-12-24 00:00:00' + interval (({milliseconds}) % 86400000) * 1000 microsecond"
        return f"timestamp '2026-12-24' + (({milliseconds}) % 86400000) * interval '1 ms'"

    numbers = f"(select seq i from seq_1_to_{rows}) n" if mysql else f"generate_series(1::bigint, {rows}) i"
    keyed = key.endswith(" primary key") and not mysql
    database.sql(f"""
        create table {name} (id {key.removesuffix(" primary key") if keyed else key}, account_id int, shop_id int,
            amount decimal(18,2), balance decimal(18,2), status varchar(16), memo varchar(200), created_at {time},
            updated_at {time}, dt date);
        insert into {name} select {id_sql}, i * 7919 % 1000003, i % 500, (i * 104729 % 10000000) * 0.01 + {amount_sql},
            (i * 15485863 % 1000000000) * 0.01,
            case i % 4 when 0 then 'paid' when 1 then 'shipped' when 2 then 'refunded' else 'open' end,
            case when i % 10 <> 0 then concat('memo no ', md5(concat(i))) end,
            {after("i * 43")}, {after("i * 43 + 60000")}, date '2026-12-24' from {numbers};
        {f"alter table {name} add primary key (id)" if keyed else "select 1"}""")
    database.sql(f"analyze table {name}" if mysql else f"vacuum (freeze, analyze) {name}")


def scattered(rows, changes):
    """What to add to `amount` so that this many rows change."""
    return f"case when i % {rows // changes} = 1 then 1 else 0 end"


def client(database, *arguments):
    port = str(database.server.port)
    if database.engine == "mysql":
        return ["mariadb", "--no-defaults", "-h127.0.0.1", "-P", port, "-uroot", database.name, *arguments]
    return ["psql", "-X", database.url, *arguments]


def dump(database, table):
    if database.engine == "mysql":
        return client(database, "--quick", "--raw", "-e", f"select * from {table}")
    return client(database, "-c", f"copy {table} to stdout binary")


def md5_sql(database, table):
    if database.engine == "mysql":
        row = f"md5(concat_ws('|', {', '.join(COLUMNS)}))"
        return client(database, "-e", f"select sum(cast(conv(substr({row}, 18), 16, 10) as unsigned)) from {table}")
    row = " || '|' || ".join(f"coalesce(cast({column} as varchar(200)), '')" for column in COLUMNS)
    return client(database, "-c", f"select md5(string_agg(m, '')) from (select md5({row}) m from {table}) s")


def pg_comparator(source, source_table, target, target_table):
    def url(database, table):
        return f"pgsql://postgres@127.0.0.1:{database.server.port}/{database.name}/{table}"
    return ["pg_comparator", "--no-ask-pass", url(source, source_table), url(target, target_table)]
