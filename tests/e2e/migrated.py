"""One schema with an object of each kind, in each engine's own SQL, for the tests of `diff --migration`."""

NUMBERED = {"postgresql": "serial primary key", "mysql": "int auto_increment primary key",
            "sqlite": "integer primary key autoincrement"}
TRIGGERS = {
    "postgresql": """create function stamp() returns trigger language plpgsql as $$ begin return new; end $$;
                     create trigger stamped before insert on bills for each row execute procedure stamp();""",
    "mysql": "create trigger stamped before insert on bills for each row set new.amount = new.amount;",
    "sqlite": "create trigger stamped before insert on bills begin select 1; end;"}
ROUTINES = {"postgresql": "create function twice(n int) returns int language sql as 'select 2 * n';",
            "mysql": "create function twice(n int) returns int deterministic return 2 * n;", "sqlite": ""}

# By kind: the table and the status of the finding when it is broken.
BROKEN = {"sequence": ("bills", "missing"), "primary_key": ("tags", "missing"), "unique": ("users", "missing"),
          "foreign_key": ("bills", "missing"), "check": ("bills", "missing"), "view": (None, "missing"),
          "trigger": ("bills", "missing"), "routine": (None, "missing")}


def schema(engine, without=None):
    def unless(kind, text, otherwise=""):
        return otherwise if kind == without else text
    numbered = without != "sequence"
    return f"""
        create table users (id int primary key, mail varchar(40) not null {unless("unique", "unique")});
        create table tags (a int not null, b int not null {unless("primary_key", ", primary key (a, b)")});
        create table bills (id {NUMBERED[engine] if numbered else "int primary key"}, user_id int, amount int
            {unless("foreign_key", ", constraint paid_by foreign key (user_id) references users (id)")}
            {unless("check", ", constraint positive check (amount > 0)")});
        insert into users values (1, 'a'); insert into tags values (1, 1);
        insert into bills ({"" if numbered else "id, "}user_id, amount) values ({"" if numbered else "1, "}1, 5);
        {unless("view", "create view big as select id from bills where amount > 3;")}
        {unless("trigger", TRIGGERS[engine] + " ", TRIGGERS[engine].split("create trigger")[0])}
        {unless("routine", ROUTINES[engine])}""".strip()


def findings(outcome, statuses=("missing", "differ", "not_compared")):
    """[(kind, table, name, status)], of the objects that do not match."""
    assert outcome.code != 2, outcome
    return [(each["kind"], each["table"], each["name"], each["status"]) for each in outcome.json["objects"]
            if each["status"] in statuses]


def matched_kinds(outcome):
    return {kind for kind, *_ in findings(outcome, ["match"])}


def only(outcome, name):
    (found,) = [each for each in outcome.json["objects"] if each["name"] == name]
    return found


def account(database, *grants):
    """The URL of a new account with these grants, in which {db} is the database."""
    name = f"reader_{database.name}_{len(grants)}"
    if database.engine == "mysql":
        database.sql(f"create user {name}@'127.0.0.1'; " + "; ".join(
            f"grant {grant.format(db=database.name)} to {name}@'127.0.0.1'" for grant in grants))
        return database.url.replace("root@", f"{name}@")
    database.sql(f"create role {name} login; " + "; ".join(f"grant {grant} to {name}" for grant in grants))
    return database.url.replace("postgres@", f"{name}@")


def check_migration_to_cluster(lab, source, target):
    """Both have a table u with a column id, and the target a view w."""
    source.sql("alter table u add primary key (id); create view w as table u; create view gone as table u")
    outcome = lab.diff(source, target, "--migration", "--schema-only")
    found = {(kind, table or name): status for kind, table, name, status
             in findings(outcome, ("match", "missing", "not_compared"))}
    assert [found.get(key) for key in (("view", "w"), ("view", "gone"), ("primary_key", "u"))] == [
        "match", "missing", "not_compared"], outcome.json["objects"]
    identity = outcome.json["target"]
    assert identity["engine"] and identity["version"] and identity["account"], identity
    assert target.name in (identity["database"], identity["schema"]), identity
