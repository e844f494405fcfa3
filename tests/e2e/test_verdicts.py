"""Schema findings, the rest of L2, causes and their evidence, and what is said of wrong names."""

import pytest

AS_OF = ["--as-of", "2026-12-25T00:30:00Z"]


def series(values, first=1, last=100, where="true"):
    return f"select {values} from generate_series({first}, {last}) i where {where}"


def causes(outcome):
    return {cause["code"]: f"{cause['evidence']} / {cause['next']}" for cause in outcome.table["causes"]}


def test_definitions_are_compared_by_meaning(lab):
    source = lab.database("mysql", """create table t (id int auto_increment primary key,
        n decimal(8,2) not null default 0.5,
        s varchar(9) default 'it''s (a)', at datetime(3) default now(3), unique (s), index (at, n))""")
    target = lab.database("postgresql", """create table t (id serial primary key, n numeric(8,2) not null default 0.50,
        s varchar(9) unique default 'it''s (a)', at timestamp(3) default current_timestamp); create index on t (at,
        n)""")
    outcome = lab.diff(source, target, "--schema-only", "--schema", "exact")
    assert (outcome.code, outcome.table["schema"], outcome.table["rows"]["source"]) == (0, [], None)

    target.sql("""alter table t alter n drop not null, alter n set default 1, alter s type varchar(20), add dt date,
                  alter at type timestamp(0), alter id type bigint, drop constraint t_s_key; drop index t_at_n_idx""")
    noted = lab.diff(source, target, "--schema-only")
    assert noted.code == 0 and {(each["aspect"], each["column"]) for each in noted.table["schema"]} == {
        ("type", "id"), ("nullability", "n"), ("default", "n"), ("length", "s"), ("narrow", "at"), ("column", "dt"),
        ("key", None), ("index", None)}
    assert lab.diff(source, target, "--schema", "exact").table["severity"] == "warning"


def test_narrow_types_are_named_before_data_is_lost(lab):
    narrow = [("bigint", "int"), ("int unsigned", "int"), ("decimal(10,4)", "numeric(10,2)"), ("double", "real"),
              ("decimal(12,2)", "numeric(10,2)"), ("bigint", "float8"), ("varchar(9)", "varchar(8)"),
              ("datetime", "date"),
              ("tinyint", "boolean"), ("int", "numeric(9)"), ("uuid", "char(32)"), ("double", "numeric(30,10)")]
    wide = [("int unsigned", "bigint"), ("decimal(9,0)", "int"), ("int", "float8"), ("float", "float8"),
            ("text", "text"),
            ("date", "timestamp(0)"), ("bit(1)", "boolean"), ("int", "numeric(10)"), ("double", "numeric")]
    sides = [lab.database(engine,
                          f"create table t ({', '.join(f'c{i} {t[side]}' for i, t in enumerate(narrow + wide))})")
             for side, engine in enumerate(["mysql", "postgresql"])]
    found = [each["column"] for each in lab.diff(*sides).table["schema"] if each["aspect"] == "narrow"]
    assert found == [f"c{i}" for i in range(len(narrow))]


def test_a_table_that_the_target_lacks_is_a_difference(lab):
    source = lab.database("sqlite", "create table orders (id int); insert into orders values (1), (2)")
    outcome = lab.diff(source, lab.database("sqlite", "create table ordres (id int)"), "orders")
    assert (outcome.code, outcome.counts) == (1,
                                              [2, 0, 0]) and "did you mean 'ordres'" in causes(outcome)["schema_drift"]


def test_quantiles_and_ranges(lab):
    sides = lab.pair("id int primary key, v numeric",
                     series("i, i") + " union select 101, 9999 union select 102, 'NaN'::numeric",
                     series("i, i") + " union select 101, 8888 union select 102, 'NaN'::numeric")
    flags = ["--level", "L2", "--sums", "v", "--quantiles", "0.07,0.5,1", "--columns", '({ name = "v"; max = "100"; })']
    outcome = lab.diff(*sides, *flags)
    assert outcome.code == 0 and outcome.metric("sum:v") == ["5050", "5050"]
    assert outcome.metric("out_of_range:v") == outcome.metric("not_finite:v") == ["1", "1"]
    assert [outcome.metric(f"quantile:{share}:v")[0] for share in ("0.07", "0.5", "1")] == ["7", "50", "100"]

    sides[1].sql("update t set v = case id when 50 then 45 else 65 end where id in (50, 60)")
    assert lab.diff(*sides, *flags).table["findings"] == ["the 0.5 quantile of v is off by 2%"]
    sides[1].sql("update t set v = case when id = 102 then 'Infinity'::numeric when id < 101 then id end")
    assert len(lab.diff(*sides, *flags).table["findings"]) == 3


def test_quantiles_of_many_values_are_coarse_and_say_so(lab):
    rows = series("i, i", last=123456)
    outcome = lab.diff(*lab.pair("id int, v int", rows, rows), "--level", "L2", "--sums", "v", "--quantiles", "0.5")
    assert outcome.metric("quantile:0.5:v") == ["61730",
                                                "61730"] and "4 significant" in " ".join(outcome.table["notes"])


def test_the_worst_groups_come_first(lab):
    sides = lab.pair("id int primary key, shop int, v int", series("i, i % 10, 1000"),
                     series("i, i % 10, 1000 + i % 10"))
    outcome = lab.diff(*sides, "--level", "L2", "--sums", "v", "--group-by", "shop", "--max-differences", 3)
    assert [(m["group"]["shop"], m["target"]) for m in outcome.table["metrics"] if m["group"]] == [
        ("9", "10090"), ("8", "10080"), ("7", "10070")]
    assert (outcome.table["severity"], outcome.table["findings"]) == ("warning",
                                                                      ["the sum of v is off by 0.45%, over 9 groups"])


@pytest.mark.parametrize("method", ["stream", "pushdown"])
def test_tolerance_reaches_every_row_and_the_sums(lab, method):
    sides = lab.pair("id int primary key, v numeric(9,2), at timestamp", series("i, 100, '2026-12-24'", last=12000),
                     series("i, case i when 7 then 100.02 else 100.01 end, '2026-12-24 00:00:02'", last=12000))
    flags = ["--method", method, "--sums", "v", "--columns"]
    outcome = lab.diff(*sides, *flags, '({ name = "v"; tolerance = "0.01"; }, { name = "at"; tolerance = "2"; })')
    assert (outcome.counts, outcome.table["column_rows"]) == ([0, 0, 1], {"v": 1})
    assert "v: 11,999 rows differed within the tolerance of 0.01" in outcome.table["notes"]
    assert lab.diff(*sides, *flags,
                    '({ name = "v"; tolerance = "0.02%"; }, { name = "at"; tolerance = "2"; })').code == 0


@pytest.mark.parametrize("level", ["L2", "L3"])
@pytest.mark.parametrize("method", ["stream", "pushdown"])
def test_rows_in_flight_do_not_hide_a_stale_one(lab, level, method):
    sides = lab.pair("id int primary key, v int, up timestamp",
                     series("i, 10 + (i <= 50)::int, timestamp '2026-12-24 12:00' + (i <= 50)::int * interval '13 h'"),
                     series("i, 10, '2026-12-24 12:00'"))
    flags = ["--level", level, "--method", method, "--sums", "v", "--updated-column", "up", *AS_OF]
    assert lab.diff(*sides, *flags).code == 0
    for update in ("'2026-12-24 13:00'", "'9999-12-31'"):
        sides[0].sql(f"update t set v = 11, up = {update} where id = 77")
        outcome = lab.diff(*sides, *flags)
        assert list(causes(outcome)) == [
            "missed_updates"] and "the sum of v is off by 0.0951%" in outcome.table["findings"]


def test_many_rows_that_left_the_window_are_in_flight(lab):
    sides = lab.pair("id int primary key, up timestamp", series("i, '2026-12-25 00:40'", first=2, last=11000),
                     series("i, '2026-12-24 10:00'", last=11000))
    rows = lab.diff(*sides, "--partition", "up", "--date", "2026-12-24", "--updated-column", "up", *AS_OF).table["rows"]
    assert (rows["extra"], rows["in_flight"]) == (11000, 10999)


def test_extra_rows_with_their_own_threshold_stay_out_of_the_sums(lab):
    sides = lab.pair("id int primary key, v int", series("i, 1", last=97), series("i, 1"))
    assert lab.diff(*sides, "--sums", "v", "--thresholds-extra-warning", "4%").table["severity"] == "minor"


def test_keys_spelled_otherwise_are_still_located(lab):
    sides = lab.pair("id int primary key, v int", series("i, i"), series("i || '.0', i % 100"), "id text, v int")
    assert lab.diff(*sides).table["differences"] == [
        {"kind": "changed", "key": {"id": "100"}, "columns": {"v": {"source": "100", "target": "0"}}}]


def test_leniency_is_counted(lab):
    sides = lab.pair("id int primary key, v text", "values (1, null), (2, ''), (3, ''), (4, null)",
                     "values (1, ''), (2, null), (3, ''), (4, null)")
    assert any(note.startswith("v: NULL") and "2 rows" in note for note in lab.diff(*sides).table["notes"])


def test_nested_values_follow_their_members_rules(lab):
    sides = [lab.database("postgresql", f"""create type spot as ({fields}); create domain money2 as numeric(9,2);
                 create table t (id int primary key, s spot, a {array}, b bytea[]); insert into t values {rows}""")
             for fields, array, rows in (
                 ("x numeric, at timestamptz", "money2[]",
                  r"(1, (1.0, '2026-12-24Z'), '{{1},{2}}', '{\\x00}'), (2, (null, null), '{}', null)"),
                 ('"AT" text, x int', "text[]",
                  r"(1, ('2026-12-24T08:00+08', 1), '{{1.0},{2e0}}', '{\\x00}'), (2, null, null, null)"))]
    assert [(row["key"], list(row["columns"]))
            for row in lab.diff(*sides).table["differences"]] == [({"id": "2"}, ["s", "a"])]


def test_several_causes_hold_at_once(lab):
    columns = "id int primary key, at timestamp(3), name text, note text"
    sides = lab.pair(columns, series("i, '2026-12-24 10:00:00.923', 'café', null"),
                     series("i, '2026-12-24 10:00:00', 'cafÃ©', '\\N'", last=90) + " union all values "
                     "(1, timestamp '2026-12-24 10:00:00', 'cafÃ©', '\\N')",
                     "id int, at timestamp(0), name text, note text")
    outcome = lab.diff(*sides)
    found = causes(outcome)
    assert sorted(found) == ["charset", "duplicate_load", "missing_tail", "null_mapping", "precision_loss"]
    assert "in all 90 changed rows, at is cut to whole seconds" in found["precision_loss"]
    assert "timestamp(0)" in found["precision_loss"] and 'scale = 0 and rounding = "truncate"' in found[
        "precision_loss"]
    assert outcome.table["column_rows"] == {"at": 90, "name": 90, "note": 90}


@pytest.mark.parametrize("source, target, code", [
    ("i, i + 0.256, null", "i, i + 0.26, null", "precision_loss"),
    ("i, i, '2026-12-24 10:00'", "i, i, '2026-12-24 02:00'", "time_shift"),
    ("i, i + (i < 9)::int, '2026-12-24 10:00'::timestamp + (i < 9)::int * interval '8 h'", "i, i, '2026-12-24 10:00'",
     "missed_updates"),
    ("i, i + 1, '2026-12-24 18:00'", "i, i, '2026-12-24 10:00'", "missed_updates"),
    ("i, i, '2026-12-24 10:00'", "i, i, '2026-12-24 10:00'::timestamp + i * interval '1 h'", None),
    ("i, i, null", "i, nullif(i, 5), null", None),
    ("i, null, null", "i, i, null", None)])
def test_a_cause_needs_its_pattern(lab, source, target, code):
    sides = lab.pair("id int primary key, v numeric, up timestamp", series(source), series(target))
    outcome = lab.diff(*sides, "--updated-column", "up")
    assert outcome.code == 1 and list(causes(outcome)) == ([code] if code else [])


def test_rows_of_another_day_are_not_called_deleted(lab):
    rows = "i, timestamp '2026-12-24' - (i > 95)::int * interval '9 days'"
    sides = lab.pair("id int primary key, at timestamp", series(rows), series(rows + ", '2026-12-24'"),
                     "id int, at timestamp, dt date")
    flags = ["--partition", '{ source = "at"; target = "dt"; }', "--date", "2026-12-24"]
    assert causes(lab.diff(*sides, *flags)) == {}
    sides[0].sql("delete from t where id > 95")
    assert list(causes(lab.diff(*sides, *flags))) == ["missed_deletes"]


def test_a_count_that_is_far_off_stops_the_check(lab):
    sides = lab.pair("id int primary key", series("i"), series("i", last=95))
    stopped, full = (lab.diff(*sides, "--stop-on-count", share).table for share in ("5%", "6%"))
    assert (stopped["level"], stopped["rows"]["missing"], stopped["severity"]) == ("L1", None, "critical")
    assert (full["level"], full["rows"]["missing"]) == ("L3", 5)


@pytest.mark.parametrize("flags, words", [
    (["--sums", "amuont", "--key", "nope"], ["key: source.t has no column 'nope'", "did you mean 'amount'"]),
    (["--sums", "at"], ["'at' is date, which cannot be added"]),
    (["--hash-columns", "x*"], ["hash_columns"]),
    (["--source-where", "nope = 1"], ["reading source.t", "nope"]),
    (["--source-where", "at = '{dat}'"], ["{dat} is not a placeholder"]),
    (["--source-where", "at = '{date}'"], ["needs a partition"]),
    (["--target-query", "select nope from t"], ["target_query", "nope"]),
    (["--columns", '({ name = "amount"; target = "sum"; })'], ["target.t has no column 'sum'"]),
    (["--columns", '({ name = "amount"; source_sql = "nope({column})"; })'], ["the SQL for column 'amount'"]),
    (["--partition", '{ source = "id"; format = "%Y-%m"; }', "--date", "2026-12-24"], ["gives '2026-12'"])])
def test_a_wrong_name_is_named(lab, flags, words):
    outcome = lab.diff(*lab.pair("id int, amount int, at date", "values (1)", "values (1)"), "t", *flags)
    assert outcome.code == 2 and all(word in outcome.out + outcome.err for word in words), outcome


def test_two_candidates_for_a_column_are_an_error(lab):
    sides = lab.pair("userid int", "values (1)", "values (1, 1)", 'user_id int, "User_Id" int')
    assert "could mean" in lab.diff(*sides).table["error"]


@pytest.mark.parametrize("kind, source, target, noted", [
    ("text[]", "{a,NULL}", '{a,""}', True), ("text[]", '{NULL,""}', '{"",NULL}', True),
    ("text[]", '{{a},{""}}', "{{a},{NULL}}", True), ("hstore", "k=>NULL", 'k=>""', True),
    ("pair", "(1,)", '(1,"")', True), ("text[]", '{"",NULL}', '{"",NULL}', False),
    ("hstore", 'a=>"",b=>NULL', 'b=>NULL,a=>""', False),
])
def test_null_for_an_empty_element_is_noted_or_differs(lab, kind, source, target, noted):
    sides = [lab.database("postgresql", f"""create extension hstore; create type pair as (n int, s text);
        create table t (id int primary key, v {kind}); insert into t values (1, '{value}')""")
             for value in (source, target)]
    table = lab.diff(*sides).table
    assert table["status"] == "match" and any("v: NULL was taken" in note for note in table["notes"]) == noted
    assert lab.diff(*sides, "--strict").counts == [0, 0, int(noted)]


def test_a_table_that_is_compared_with_itself_says_so(lab):
    source, target = lab.pair("id int primary key", "values (1)", "values (1)", engine="sqlite")
    assert ["same table" in note for note in lab.diff(source, source).table["notes"]] == [True]
    assert lab.diff(source, target).table["notes"] == []
