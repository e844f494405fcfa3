"""Tables and types that a message could easily misdescribe."""

import pytest

from test_pairing import statuses


@pytest.mark.parametrize("way", ["url", "odbc"])
def test_virtual_tables_are_compared_and_their_shadows_named(lab, way):
    columns = {"f3": "body", "f4": "body", "f5": "body", "box": "id, low, high", "notes": "body"}
    rows = """insert into f3 values ('x'); insert into f4 values ('x'); insert into f5 values ('x');
              insert into box values (1, 2, 3); create table notes_content (body); create table f5_own (body);"""
    source = lab.database("sqlite", """
        create virtual table f3 using fts3(body); create virtual table f4 using fts4(body);
        create virtual table f5 using fts5(body); create virtual table box using rtree(id, low, high);""" + rows +
                          "create virtual table notes using fts5(body, content = 'notes_content')")
    target = lab.database("sqlite", "".join(f"create table {name} ({each});" for name, each in columns.items()) +
                          rows + "update f4 set body = 'y'")
    outcome = lab.diff(getattr(source, way), target)
    assert statuses(outcome) == {**dict.fromkeys([*columns, "notes_content", "f5_own"], "match"), "f4": "differ"}
    assert outcome.json["notes"] == [
        f"the shadow tables that store the virtual table {name} were not compared: {endings}" for name, endings in (
            ("box", "_node, _parent, _rowid"), ("f3", "_content, _segdir, _segments"),
            ("f4", "_content, _docsize, _segdir, _segments, _stat"), ("f5", "_config, _content, _data, _docsize, _idx"),
            ("notes", "_config, _data, _docsize, _idx"))]
    assert lab.diff(target, getattr(source, way)).json["notes"] == []
    assert lab.diff(getattr(source, way), source, "f5_content").code == 0


def test_a_table_with_no_columns_is_counted(lab):
    source, target = (lab.database("postgresql", f"""create table same (); insert into same default values;
        create table other (); insert into other select from generate_series(1, {rows})""") for rows in (2, 1))
    assert statuses(lab.diff(source, target)) == {"same": "match", "other": "differ"}
    assert lab.call("init", source.url, target.url).code == 0


def test_a_table_whose_columns_are_all_hidden_is_neither_counted_nor_called_a_typo(lab):
    source = lab.database("mysql", "create table t (id int)")
    user = f"deleter_{source.name}"
    source.sql(f"create user {user}@localhost; grant delete on t to {user}@localhost")
    outcome = lab.diff(source.url.replace("root@", f"{user}@"), source, "t")
    assert "lists the table 't', but none of its columns" in outcome.failure


def test_two_types_of_one_name_are_told_apart(lab):
    columns = "create table t (a text, b timestamp null, c time, d {})"
    source = lab.database("mysql", columns.format("int"))
    target = lab.database("postgresql", columns.format("int"))
    said = lab.call("diff", source.url, target.url, "--schema-only").out
    assert "a is text(65535) at the source, and text at the target" in said
    assert "b is timestamp with time zone at the source, and timestamp without time zone at the target" in said
    assert "c is time(0) at the source, and time(6) at the target" in said
    source, target = (lab.database("postgresql", f"create type p as (x {kind}); create table t (v p)")
                      for kind in ("int", "date"))
    said = lab.call("diff", source.url, target.url, "--schema-only").out
    assert "v is p on both sides, but they define that type differently" in said
