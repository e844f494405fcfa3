"""`init --datax`: a config from DataX jobs."""

import os
import re
import socket
from types import SimpleNamespace

import pytest

import ods_thirty
from datax_jobs import as_typed, hdfs_writer, jdbc, job, job_for, reader, save, writer
from lab import DAY

PASSWORD = "Tr0ub4dor&3$x"
ORDERS = "create table orders (id int primary key, fen int, note text, secret text, created_at datetime);" \
         f"insert into orders select seq, seq * 7, concat('a\\nb', seq), 's', " \
         f"'{DAY}' - interval 30 hour + interval seq hour from seq_1_to_80"
COPY = "create table {name} (order_id int, yuan numeric(10, 2), note text, created_at timestamp, dt text);" \
       "insert into {name} select n, n * 0.07, 'ab' || n, timestamp '{day}' + (n - 30) * interval '1 hour', '{day}' " \
       "from generate_series(30, 53) n"
COLUMNS = ["order_id", "yuan", "note", "created_at"]


@pytest.fixture
def jobs(lab):
    (lab.folder / "jobs").mkdir()
    return lab.folder / "jobs"


@pytest.fixture
def closed(servers):
    """A database on a port that this test holds, and where nothing listens."""
    with socket.socket() as holder:
        holder.bind(("127.0.0.1", 0))
        yield SimpleNamespace(engine="mysql", name="far", server=SimpleNamespace(port=holder.getsockname()[1]))


def init(lab, *arguments, **options):
    outcome = lab.call("init", "--datax", "jobs", *arguments, **options)
    assert outcome.code == 0, outcome
    lab.config_path.write_text(outcome.out)
    return outcome


def statuses(outcome):
    return {table["table"]: table["status"] for table in outcome.json["tables"]}


def orders_reader(source, **parameter):
    return reader(source, {"table": ["orders"]}, column=["id", "fen / 100", "replace(note, '\n', '')", "created_at"],
                  where="created_at >= '${bizdate} 00:00:00' and created_at <= '${bizdate} 23:59:59'", **parameter)


def orders_copy(lab, name="ods_orders"):
    return lab.database("postgresql", "create schema ods;" + COPY.format(name=name, day=DAY))


@pytest.mark.parametrize("shift", [0, 1])
def test_thirty_tables_give_no_alert_until_each_has_a_fault(lab, jobs, shift):
    source, target = lab.database("mysql"), lab.database("postgresql")
    ods_thirty.build(source, target)
    for style, table in enumerate(ods_thirty.TABLES, shift):
        content = job_for(table, source, target, style)
        save(jobs, f"{'erp/daily/' * (style % 2)}{table.target}.json", as_typed(content) if style % 3 else content)
    written = init(lab, "--timezone", ods_thirty.ZONE)
    assert "could not use" not in written.err and "UNTESTED" not in written.out
    correct = lab.run()
    assert (correct.code, list(statuses(correct).values())) == (0, ["match"] * 30), (written.out, statuses(correct))
    ods_thirty.plant_faults(target)
    faulty = lab.run("--force")
    assert list(statuses(faulty).values()) == ["differ"] * 30, (written.out, statuses(faulty))


def test_a_jobs_password_connects_and_is_never_printed(lab, jobs, closed):
    source, target = lab.database("mysql", ORDERS), orders_copy(lab)
    user = f"u{source.name}"
    source.sql(f"create user {user}@'127.0.0.1' identified by '{PASSWORD}'; "
               f"grant select on {source.name}.* to {user}@'127.0.0.1'")
    good = job(orders_reader(source, username=user, password=PASSWORD), writer(target, "ods_orders", COLUMNS))
    save(jobs, "good.json", good)
    save(jobs, "broken.json", as_typed(good).replace('$x"', "$x"))
    save(jobs, "wrong.json", job(orders_reader(source, username="nobody", password="Wr0ng-one"), writer(target, "a")))
    in_url = {"jdbcUrl": [jdbc(closed, "?user=u&password=InTheUr1&trustStorePassword=St0re")], "table": ["t"]}
    save(jobs, "url.json", job(reader(closed, in_url), writer(target, "b", password="$ecretWord")))
    for outcome in (init(lab, "-v", "--format", "json"), init(lab, "-v")):
        assert not re.search("Tr0ub4dor|Wr0ng|InTheUr1|St0re|ecretWord", outcome.out + outcome.err)
    variable = f"{source.name.upper()}_PASSWORD"
    assert f'password = "${{{variable}}}"' in outcome.out
    environment = {name: "x" for name in re.findall(r"\$\{(\w+_PASSWORD)\}", outcome.out)}
    assert lab.run("--tables", "ods_orders", env={**environment, variable: PASSWORD}).table["status"] == "match"


def test_each_job_that_cannot_be_used_is_listed_and_stops_no_other(lab, jobs):
    source, target = lab.database("mysql", ORDERS), orders_copy(lab)
    save(jobs, "good.JSON", job(orders_reader(source), writer(target, "ods_orders", COLUMNS)))
    save(jobs, "a/cut.json", '{\n"job": {')
    save(jobs, "a/other.json", "[1]")
    save(jobs, "big.json", " " * (5 << 20))
    save(jobs, "gone.json", job(reader(source, {"table": ["gone"]}), writer(target, "ods_gone")))
    save(jobs, "mongo.json", job({"name": "mongodbreader", "parameter": {}}, writer(target, "m")))
    save(jobs, 'x\n@include "x".json', "{")
    save(jobs, "README.md", "Not a job")
    (jobs / "wide.json").write_bytes("{}".encode("utf-16"))
    (jobs / "a" / "loop").symlink_to(jobs)
    os.mkfifo(jobs / "pipe.json")
    causes = {"a/cut.json": "line 2 is not valid JSON", "a/other.json": "no job.content", "big.json": "than 4 MB",
              "gone.json": "gone", "mongo.json": "mongodbreader", "pipe.json": "not a regular file",
              "wide.json": "save the file as UTF-8", 'x\n@include "x".json': "ends too early"}
    listed = {each["file"]: each["cause"] for each in init(lab, "--format", "json").json["unused_jobs"]}
    assert listed.keys() == causes.keys() and all(causes[name] in listed[name] for name in causes), listed
    outcome = init(lab)
    assert outcome.err.count("could not use") == len(causes) and "a/cut.json: line 2" in outcome.out
    assert statuses(lab.run()) == {"orders": "match"}


def test_a_folder_with_no_usable_job_is_an_error(lab, jobs):
    assert "has no file that ends in .json" in lab.call("init", "--datax", "jobs").err
    assert "nowhere: No such file" in lab.call("init", "--datax", "nowhere").err
    assert "takes the place of the two URLs" in lab.call("init", "--datax", "jobs", "sqlite:a", "sqlite:b").err
    save(jobs, "a.json", "{")
    outcome = lab.call("init", "--datax", "jobs")
    assert (outcome.code, outcome.out) == (2, "")
    assert "could not use a.json: line 1" in outcome.err and "no job could be used" in outcome.err


@pytest.mark.parametrize("named", [False, True])
def test_an_hdfs_path_gives_an_entry_that_holds_once_the_warehouse_is_named(lab, jobs, named):
    source, target = lab.database("mysql", ORDERS), orders_copy(lab, "ods.ods_orders")
    path = "/user/hive/warehouse/ods.db/ods_orders/dt=${bizdate}"
    save(jobs, "orders.json", job(orders_reader(source), hdfs_writer(path, COLUMNS)))
    outcome = init(lab, *["--warehouse", target.url] * named)
    assert ("UNTESTED" in outcome.out, "--warehouse URL" in outcome.err) == (not named, not named)
    assert lab.call("validate", "--offline").code == 0
    lab.replace_in_config("hive://hiveserver.invalid:10000/default", target.url)
    assert statuses(lab.run()) == {"orders": "match"}
    target.sql("update ods.ods_orders set note = 'x' where order_id = 40")
    assert statuses(lab.run("--force")) == {"orders": "differ"}


def test_a_source_that_does_not_answer_gives_untested_entries(lab, jobs, closed):
    target = orders_copy(lab)
    shards = reader(closed, {"table": ["hits_[08-11]"]}, column=["*"], password="${FAR_PWD}",
                    where="ts >= unix_timestamp('${dt}') * 1000 and tag <> '$${file:/x} \"'")
    save(jobs, "hits.json", job(shards, hdfs_writer("/w/ods.db/hits/dt=$[yyyyMMdd-1]/hr=${hour}", ["a"])))
    save(jobs, "orders.json", job(orders_reader(closed), writer(target, "ods_orders", COLUMNS)))
    outcome = init(lab, "--param", "file:/x=${1}")
    assert outcome.out.count("# UNTESTED, as far was not reached") == 2 and "2 entries are marked" in outcome.err
    for text in ('source_table = "hits_??"; shards = 4;', 'format = "epoch_ms"', 'grain = "hour"', '"${FAR_PWD}"',
                 r'''source_where = "tag <> '$$${1} \"'";'''):
        assert text in outcome.out
    assert lab.call("validate", "--offline").code == 0


def test_the_first_url_that_answers_is_taken(lab, jobs, closed):
    source, target = lab.database("mysql", ORDERS), orders_copy(lab)
    reading = orders_reader(source)
    reading["parameter"]["connection"][0]["jdbcUrl"].insert(0, jdbc(closed))
    save(jobs, "orders.json", job(reading, writer(target, "ods_orders", COLUMNS)))
    written = init(lab).out
    assert "UNTESTED" not in written and "the job leaves out 1 column" in written
    assert statuses(lab.run()) == {"orders": "match"}


def test_what_a_job_claims_gives_way_to_the_rows(lab, jobs):
    source, target = lab.database("mysql", ORDERS), orders_copy(lab)
    stale = reader(source, {"table": ["orders"]}, column=["id", "fen / 10", "replace(note, '\n', '')", "created_at"],
                   where="id < 40")
    save(jobs, "orders.json", job(stale, writer(target, "ods_orders", COLUMNS)))
    assert "id < 40\";" not in init(lab).out
    assert statuses(lab.run()) == {"orders": "match"}


def test_joins_computed_columns_shards_on_two_databases_and_a_shared_target(lab, jobs):
    def users(first):
        return lab.database("mysql", "create table users (id int primary key, a text, b text); insert into users "
                                     "select seq, concat('a', seq), concat('b', seq % 7) "
                                     f"from seq_{first}_to_{first + 39};"
                                     "create table tags (name varchar(9) primary key, n int); "
                                     "insert into tags select concat('b', seq), seq * 3 from seq_0_to_6")
    east, west = users(1), users(41)
    target = lab.database("postgresql", """
        create table names as select n id, 'a' || n || ' b' || n % 7 as whole from generate_series(1, 80) n;
        create table tagged as select n id, n % 7 * 3 as weight from generate_series(1, 40) n;
        create table parts as select n id, 'a' || n as a, case when n > 40 then 'w' else 'e' end as side
          from generate_series(1, 80) n""")
    both = reader(east, {"table": ["users"]}, column=["id", "concat(a, ' ', b)"])
    both["parameter"]["connection"].append({"jdbcUrl": jdbc(west), "table": "users"})
    save(jobs, "names.json", job(both, writer(target, "names", ["id", "whole"])))
    joined = reader(east, {"querySql": "select u.id, t.n from users u join tags t on t.name = u.b"})
    save(jobs, "tagged.json", job(joined, writer(target, "tagged", ["id", "weight"])))
    for side, database in (("e", east), ("w", west)):
        save(jobs, f"{side}.json", job(reader(database, {"table": ["users"]}, column=["id", "a", f"'{side}'"]),
                                       writer(target, "parts", ["id", "a", "side"])))
    written = init(lab).out
    assert statuses(lab.run()) == dict.fromkeys(["names", "tagged", "parts", "parts_2"], "match"), written
    target.sql("update names set whole = 'x' where id = 77; update tagged set weight = 1 where id = 5; "
               "update parts set a = 'x' where id in (3, 66)")
    assert set(statuses(lab.run("--force")).values()) == {"differ"}, written


def shaped_jobs(source, write):
    """By target: what its rows are, and the job. `write` makes a writer from a table, columns and a partition."""
    def read(connection, **parameter):
        return reader(source, connection, **parameter)
    day = "at >= '${bizdate}'::date and at < '${bizdate}'::date + 1"
    rows = f"from app.events where at::date = '{DAY}'"
    return {
        "joined": (f"select id, 'k' || kind as label, '{DAY}' as dt {rows}",
                   job(read({"querySql": "select e.id, k.label from app.events e join app.kinds k using (kind) "
                                         f"where {day}"}),
                       write("joined", ["id", "label"], "dt"))),
        "staged": (f"select id, kind {rows}",
                   job(read({"table": "app.events"}, column=["id", "kind"], where=day),
                       write("staged", ["id", "kind"]))),
        "recent": (f"select id, kind, '{DAY}' as dt from app.events "
                   f"where at::date between '{DAY}'::date - 1 and '{DAY}'",
                   job(read({"table": "app.events"}, column=["id", "kind"],
                            where="at >= to_date('$dt', 'yyyy-mm-dd') - 1 and at::date <= '$dt'"),
                       write("recent", ["id", "kind"], "dt"))),
        "starred": (f"select id as event_id, kind as sort, at as happened, '{DAY}' as dt {rows}",
                    job(read({"table": '"app"."events"'}, column=["*"], where=day),
                        write("starred", ["event_id", "sort", "happened"], "dt"))),
        "united": (f"select id, kind, '{DAY}' as dt from app.events "
                   f"union all select id, kind, '{DAY}' from app.archive",
                   job(read({"table": ["app.events", "app.archive"]}, column=["id", "kind"]),
                       write("united", ["id", "kind"], "dt"))),
        "sliced": (f"select id, kind, '{DAY}' as dt {rows}",
                   job(read({"table": "app.sliced_[9-10]"}, column=["id", "kind"], where=day),
                       write("sliced", ["id", "kind"], "dt"))),
        "hashed": (f"select id, upper(md5(kind::text)) as kind, '{DAY}' as dt from app.events where id < 50",
                   job(read({"table": "app.events"}, column=["id", "kind"]), write("hashed", ["id", "kind"], "dt"),
                       transformer=[
                           {"name": "dx_filter", "parameter": {"columnIndex": 0, "paras": [">=", "50"]}},
                           {"name": "dx_digest", "parameter": {"columnIndex": 1, "paras": ["md5", "toUpperCase"]}}])),
    }


@pytest.mark.parametrize("sampled", [True, False])
def test_other_shapes_of_job_on_postgresql(lab, jobs, sampled):
    database = lab.database("postgresql", f"""create schema app; create schema ods;
        create table app.events (id int primary key, kind int, at timestamp);
        insert into app.events select n, n % 5, timestamp '{DAY}' + (n - 100) * interval '30 min'
          from generate_series(1, 147) n;
        create table app.archive as select id + 500 as id, kind, at from app.events;
        create table app.sliced_9 as select * from app.events where id % 2 = 0;
        create table app.sliced_10 as select * from app.events where id % 2 = 1;
        create table app.sliced_item_9 (id int);
        create table app.kinds as select n as kind, 'k' || n as label from generate_series(0, 4) n""")

    def write(table, columns, partition=None):
        writing = hdfs_writer(f"/w/ods.db/{table}" + (f"/{partition}=${{bizdate}}" if partition else ""), columns)
        writing["parameter"]["writeMode"] = "truncate"
        return writing
    shapes = shaped_jobs(database, write)
    database.sql("".join(f"create table ods.{name} as {rows};" for name, (rows, _) in shapes.items()))
    save(jobs, "all.json", {"job": {"content": [content["job"]["content"][0] for _, content in shapes.values()]}})
    written = init(lab, *["--warehouse", database.url] * sampled).out
    lab.replace_in_config("hive://hiveserver.invalid:10000/default", database.url)
    assert statuses(lab.run()) == dict.fromkeys(shapes, "match"), written
    for name in shapes:
        column = {"joined": "label", "starred": "sort"}.get(name, "kind")
        database.sql(f"update ods.{name} set {column} = '9' where ctid = '(0,7)'")
    assert statuses(lab.run("--force")) == dict.fromkeys(shapes, "differ"), written
