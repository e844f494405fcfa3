"""Deletes that a sync carries as a flag: with deleted_column, and without."""

import pytest

from lab import DAY

FLAGS = [  # the column's type; values that leave a row alive; values that delete it
    ("postgresql", "boolean", ["null", "false"], ["true"]),
    ("postgresql", "timestamptz", ["null", "'1970-01-01 00:00+00'"], ["now()"]),
    ("postgresql", "date", ["null"], ["'2026-12-24'"]),
    ("postgresql", "bigint", ["null", "0"], ["1", "1798159500000"]),
    ("postgresql", "text", ["null", "''", "'false'", "'0'", "'unknown'"], ["'True'", "'2026-12-24T10:00:00Z'"]),
    ("postgresql", "char(2)", ["'N'"], ["'Y'"]),
    ("mysql", "tinyint(1)", ["null", "0"], ["1", "2"]),
    ("mysql", "bit(1)", ["b'0'"], ["b'1'"]),
    ("mysql", "datetime", ["null", "'0000-00-00'"], ["now()"]),
    ("mysql", "enum('N', 'Y')", ["null", "'N'"], ["'Y'"]),
    ("sqlite", "boolean", ["null", "0", "'false'"], ["1", "'true'"]),
    ("sqlite", "datetime", ["null", "''"], ["'2026-12-24 10:00:00'", "1798159500"]),
]


def sides(lab, source_ids, target_rows, flag="_fivetran_deleted boolean", engine="postgresql"):
    values = ", ".join(f"({key})" for key in source_ids)
    return (lab.database(engine, f"create table t (id int primary key); insert into t values {values}"),
            lab.database(engine, f"create table t (id int primary key, {flag}); insert into t values {target_rows}"))


def causes(outcome):
    return {cause["code"]: cause for cause in outcome.table["causes"]}


@pytest.mark.parametrize("engine, kind, live, deleted", FLAGS, ids=[f"{flag[0]} {flag[1]}" for flag in FLAGS])
def test_rows_that_are_true_or_a_time_are_left_out(lab, engine, kind, live, deleted):
    rows = ", ".join(f"({key}, {value})" for key, value in enumerate(live + deleted))
    source, target = sides(lab, range(len(live)), rows, f"gone {kind}", engine)
    for url, flags in ((target.url, ["--level", "L1"]), (target.url, ["--method", "pushdown"]), (target.odbc, [])):
        table = lab.diff(source, url, "t", "--deleted-column", "gone", *flags).table
        assert (table["status"], table["rows"]["target"], table["schema"]) == ("match", len(live), []), table
        assert any("gone marks as deleted" in note for note in table["notes"])


def test_a_live_row_that_is_flagged_is_missing(lab):
    pair = sides(lab, [1, 2], "(1, true), (2, false), (3, false)")
    assert lab.diff(*pair, "--deleted-column", "_FIVETRAN_DELETED").counts == [1, 1, 0]


@pytest.mark.parametrize("flag, name, words", [("gone uuid", "gone", "neither a flag nor a time"),
                                               ("gone boolean", "gon", "did you mean 'gone'")])
def test_a_column_that_cannot_be_the_flag_is_an_error(lab, flag, name, words):
    assert words in lab.diff(*sides(lab, [1], "(1, null)", flag), "--deleted-column", name).failure


@pytest.mark.parametrize("flag, on, off", [("_fivetran_deleted boolean", "true", "false"),
                                           ("_ab_cdc_deleted_at text", "'2026-12-24T10:00:00Z'", "null"),
                                           ("is_del int", "1", "0"), ("tombstone boolean", "true", "false")])
@pytest.mark.parametrize("flags", [["--level", "L1"], ["--level", "L2"], ["--method", "pushdown"], ["--key", ""]],
                         ids=["L1", "L2", "pushdown", "no key"])
def test_a_flag_that_explains_the_extra_rows_is_their_cause(lab, flag, on, off, flags):
    outcome = lab.diff(*sides(lab, [1, 3], f"(1, {off}), (2, {on}), (3, {off}), (4, {on})", flag), *flags)
    assert outcome.code == 1 and list(causes(outcome)) == ["soft_deletes"]
    assert f'deleted_column = "{flag.split()[0]}"' in causes(outcome)["soft_deletes"]["next"]
    assert not any("still has" in note for note in outcome.table["notes"])


def test_a_flag_on_other_rows_explains_nothing_and_is_noted(lab):
    outcome = lab.diff(*sides(lab, [1, 3], "(1, true), (2, false), (3, false)"))
    assert list(causes(outcome)) == ["missed_deletes"]
    assert any("_fivetran_deleted is set on 1 row that the source still has" in n for n in outcome.table["notes"])


@pytest.mark.parametrize("level", ["L1", "L3"])
def test_a_match_notes_a_flag_on_live_rows(lab, level):
    table = lab.diff(*sides(lab, [1, 3], "(1, true), (3, true)"), "--level", level).table
    assert table["status"] == "match" and any("_fivetran_deleted is set on" in note for note in table["notes"])


@pytest.mark.parametrize("column, value", [("loaded_at timestamp", "now()"), ("is_valid boolean", "true"),
                                           ("deleted_by int", "7"), ("model_id int", "7")])
def test_other_columns_of_the_target_are_no_flag(lab, column, value):
    outcome = lab.diff(*sides(lab, [1], f"(1, {value}), (2, {value})", column))
    assert list(causes(outcome)) == ["missed_deletes"] and outcome.table["notes"] == []


@pytest.mark.parametrize("engine", ["postgresql", "mysql", "sqlite"])
def test_repair_brings_a_flagged_row_back_and_keeps_the_other_flagged_ones(lab, engine):
    source, target = sides(lab, [1, 2], "(1, true), (3, true), (4, false)", "gone boolean not null", engine)
    lab.configure(source, target, '{ name = "t"; deleted_column = "gone"; }')
    target.sql(lab.call("repair", "t", "--date", DAY).out)
    assert sorted((key, bool(gone)) for key, gone in target.sql("select * from t")) == [
        (1, False), (2, False), (3, True)]
