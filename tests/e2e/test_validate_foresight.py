"""What `validate` knows before the first night: the alerts that are sure to come, and the tables left out."""

import re

import pytest


def warnings(lab, kind):
    outcome = lab.call("validate", "--format", "json")
    assert outcome.code == 0, outcome
    return [warning for check in outcome.json["checks"] if check["kind"] == kind for warning in check["warnings"]]


def unchecked(lab):
    checks = lab.call("validate", "--format", "json").json["checks"]
    return [name for check in checks if check["kind"] == "coverage" for name in check["unchecked"]]


@pytest.mark.parametrize("settings, words", [
    ("", "sure to alert: the target has no column coupon"),
    ('level = "L1";', "the target has no column coupon"),
    ('ignore_columns = "coupon";', None),
    ('columns = ( { name = "coupon"; target = "voucher"; } );', None),
    ('ignore_columns = "coupon"; schema = "exact";', "only the target has the column voucher"),
])
def test_it_foretells_the_alerts_that_a_run_then_gives(shop, lab, settings, words):
    shop.create("t")
    shop.source.sql("alter table t add coupon text")
    shop.target.sql("alter table t add voucher text")
    shop.configure(f'{{ name = "t"; {settings} }}')
    said = warnings(lab, "table")
    assert not lab.history_path.exists()
    assert [words in warning for warning in said] == ([True] if words else [])
    assert lab.run().code == (1 if words else 0)


def test_a_waived_column_is_no_sure_alert_until_the_waiver_ends(any_shop, lab):
    any_shop.create("t", "u")
    any_shop.source.sql("alter table t add coupon text; alter table u add coupon text")
    any_shop.configure('{ name = "t"; }, { name = "u"; }')
    waive = ("waive", "t", "--column", "coupon", "--reason", "comes next week", "--for")
    assert lab.call(*waive, "7d").code == 0
    (warning,) = warnings(lab, "table")
    assert "odsrecon waive u --column coupon" in warning
    assert lab.call(*waive, "0").code == 0
    assert len(warnings(lab, "table")) == 2


def test_it_names_the_targets_that_nothing_checks(pg_shop, lab):
    pg_shop.source.sql("".join(f"create table {name} (id int);" for name in ("orders", "dim_a", "joined", "tmp_1")))
    targets = "ods.ods_orders ods.ods_dim_a ods.ods_dim_gone ods.ods_tmp_1 ods.stray ods.part ods.etl_log dwd.mart"
    pg_shop.target.sql("create schema ods; create schema dwd; create view ods.a_view as select 1;"
                       + "".join(f"create table {name} (id int);" for name in targets.split()))
    pg_shop.configure('{ name = "ORDERS"; }, { name = "dim_*"; }, '
                      '{ name = "joined"; target_query = "select * from ods.part"; }',
                      defaults='target_table = "ods.ods_{name}";', top='ignore_tables = ["tmp_*", "ods.etl_log"];')
    assert unchecked(lab) == ["ods.ods_dim_gone", "ods.stray"]
    assert warnings(lab, "coverage")[0].startswith("nothing checks 2 of its tables: ods.ods_dim_gone, ods.stray.")


def test_one_schema_under_two_names_is_counted_once(pg_shop, lab):
    pg_shop.create("a", "b", "c", "left_out")
    pg_shop.configure('{ name = "a"; }, { name = "b"; target_table = "public.b"; }, { name = "c"; target = "again"; }')
    lab.replace_in_config("  src =", f'  again = {{ url = "{pg_shop.target.url}"; }};\n  src =')
    assert unchecked(lab) == ["left_out"]


def test_it_is_silent_when_every_target_is_checked(shop, lab):
    shop.create("a", "b")
    shop.configure('{ name = "*"; }')
    assert "coverage" not in lab.call("validate").out


def test_a_schema_that_cannot_be_listed_is_not_taken_for_covered(pg_shop, lab):
    pg_shop.create("a")
    user = f"{pg_shop.target.name}_user"
    pg_shop.target.sql(f"create user {user}; revoke select on pg_class from public")
    lab.configure(pg_shop.source, re.sub(r"//\w+@", f"//{user}@", pg_shop.target.url), '{ name = "a"; }')
    checks = lab.call("validate", "--format", "json").json["checks"]
    (warning,) = [warning for check in checks if check["kind"] == "coverage" for warning in check["warnings"]]
    assert warning.startswith("cannot list the tables of dst: ") and "permission denied" in warning
