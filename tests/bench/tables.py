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


WIDE_COLUMNS = [("int", "i * {n} % 1000003"), ("decimal(18,2)", "(i * {n} % 10000000) * 0.01"),
                ("varchar(32)", "concat('value ', i * {n} % 9973)"), ("bigint", "i * {n}")]
LONG_TEXT_PARTS = ", ".join(f"repeat(md5(concat(i + {n})), 16)" for n in range(16))
SHAPES = {
    "wide": {f"c{n}": (WIDE_COLUMNS[n % 4][0], WIDE_COLUMNS[n % 4][1].format(n=7919 + n)) for n in range(99)},
    "long_text": {"body": ("text", f"concat({LONG_TEXT_PARTS})")},
}


def create_shape(database, name, rows):
    """An id and the columns of SHAPES[name]: 99 of them, or one text of 8 KB."""
    mysql = database.engine == "mysql"
    numbers = f"(select seq i from seq_1_to_{rows}) n" if mysql else f"generate_series(1::bigint, {rows}) i"
    columns = SHAPES[name]
    database.sql(f"""
        create table {name} (id bigint primary key, {", ".join(f"{c} {kind}" for c, (kind, _) in columns.items())});
        insert into {name} select i, {", ".join(value for _, value in columns.values())} from {numbers}""")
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
    columns = ["id", *SHAPES[table]] if table in SHAPES else COLUMNS
    text = "text" if table == "long_text" else "varchar(200)"
    if database.engine == "mysql":
        row = f"md5(concat_ws('|', {', '.join(columns)}))"
        return client(database, "-e", f"select sum(cast(conv(substr({row}, 18), 16, 10) as unsigned)) from {table}")
    row = " || '|' || ".join(f"coalesce(cast({column} as {text}), '')" for column in columns)
    return client(database, "-c", f"select md5(string_agg(m, '')) from (select md5({row}) m from {table}) s")


def l2_sql(database, table):
    statements = (f"select count(*), count(distinct id) from {table}; "
                  f"select shop_id, sum(amount) from {table} group by shop_id")
    return client(database, "-e" if database.engine == "mysql" else "-c", statements)


def reladiff(source, target, table):
    return ["reladiff", source.url, table, target.url, table, "-k", "id", "-c", "%"]


def pg_comparator(source, source_table, target, target_table):
    def url(database, table):
        return f"pgsql://postgres@127.0.0.1:{database.server.port}/{database.name}/{table}"
    return ["pg_comparator", "--no-ask-pass", url(source, source_table), url(target, target_table)]
