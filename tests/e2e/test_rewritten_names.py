"""Names that a tool normalised, or an engine cut, pair where only one pairing is possible."""

import pytest

from test_pairing import error_of, statuses, tables

LONG = "n" * 62
WIDE = "订单" * 11  # 66 bytes


def notes_of(outcome, name):
    (notes,) = [table["notes"] for table in outcome.json["tables"] if table["table"] == name]
    return "\n".join(notes)


@pytest.fixture
def orders(lab):
    """The target has lost row 2 of the day, and changed row 1."""
    source = lab.database("mysql", f"""create table `Order Lines` (`Line-No` int primary key, `Order Date` date,
        `1st Price ($)` int, `{LONG}_a` int, `{WIDE}` int, `Card No` text);
        insert into `Order Lines` values (1, '2026-12-24', 1, 1, 1, 's3cret'), (2, '2026-12-24', 2, 2, 2, 's3cret'),
                                         (3, '2026-12-23', 3, 3, 3, null)""")
    target = lab.database("postgresql", f"""create table order_lines (line_no int primary key, order_date date,
        _1st_price____ int, {LONG}_a int, {WIDE} int, card_no text);
        insert into order_lines values (1, '2026-12-24', 7, 7, 7, 's3cret')""")
    return source, target


@pytest.mark.parametrize("way", ["url", "odbc"])
def test_columns_pair_as_keys_partitions_and_values(orders, lab, way):
    lab.configure(*(getattr(side, way) for side in orders), '{ name = "*"; level = "L3"; partition = "Order Date"; }')
    outcome = lab.run()
    assert outcome.counts == [1, 0, 1]
    (changed,) = [row for row in outcome.table["differences"] if row["kind"] == "changed"]
    assert (changed["key"], list(changed["columns"])) == ({"Line-No": "1"}, ["1st Price ($)", f"{LONG}_a", WIDE])
    notes = notes_of(outcome, "Order Lines")
    assert notes.count("was paired with") == 7
    assert "the table 'Order Lines' was paired with the target's 'order_lines', whose name was normalised" in notes
    assert f"'{WIDE}' was paired with the target's '{WIDE[:21]}', whose name was cut to the engine's limit" in notes


def test_init_and_repair_need_no_rule_for_them(orders, lab):
    source, target = orders
    lab.configure(source, target, '{ name = "Order Lines"; level = "L3"; }')
    target.sql(lab.call("repair", "Order Lines", "--date", "2026-12-24").out)
    assert lab.run("--force").counts == [0, 0, 0]
    config = lab.call("init", source.url, target.url).out
    assert "line_no" not in config, config
    lab.config_path.write_text(config)
    assert statuses(lab.run("--force", "--level", "L3")) == {"Order Lines": "match"}


def test_rules_and_masks_hold_without_the_source(orders, lab):
    lab.configure(*orders, """{ name = "Order Lines"; baseline = "none"; key = ["Line-No"]; mask_columns = ["Card No"];
                                rules = ({ check = "values"; column = "Card No"; values = ["x"]; }); }""")
    outcome = lab.run()
    assert [rule["failing"] for rule in outcome.table["rules"]] == [1]
    assert "s3cret" not in outcome.out


def test_a_mask_of_the_targets_name_hides_the_column_that_pairs_with_it(lab):
    sides = lab.pair('id int primary key, "Card No" text', "values (1, 's3cret')", "values (1, 's3cret!')",
                     "id int primary key, card_no text", engine="sqlite")
    outcome = lab.diff(*sides, "--mask-columns", "card_*")
    assert outcome.changed == {1: ["Card No"]} and "s3cret" not in outcome.out


def test_columns_that_could_share_a_copy_have_none(lab):
    definitions = {"signs": ('"a b" int, "a-b" int', "a_b int"), "cut": (f"{LONG}_a int, {LONG}_b int", f"{LONG}_ int"),
                   "two": ('"a - b" int', "a_b int, ab int"), "exact": ('"a b" int, a_b int', "a_b int"),
                   "short": (f"{LONG}ab int", f"{LONG} int"), "chinese": ("订单 int", "__ int"),
                   "ignored": ('"x y" int, "x-y" int', "x_y int")}
    source, target = (lab.database(engine, "".join(f"create table {name} (id int primary key, {columns[side]});"
                                                   for name, columns in definitions.items()))
                      for side, engine in enumerate(("sqlite", "postgresql")))
    outcome = lab.diff(source, target, "--ignore-columns", "x-y")
    assert statuses(outcome) == {"signs": "error", "cut": "error", "two": "error", "exact": "differ",
                                 "short": "differ", "chinese": "differ", "ignored": "match"}
    assert "columns 'a b' and 'a-b' could both be 'a_b'" in error_of(outcome, "signs")
    assert "column 'a - b' could be 'a_b' or 'ab'" in error_of(outcome, "two")
    assert "'a b' was not paired with the target's 'a_b', which is the copy of 'a_b'" in notes_of(outcome, "exact")


def test_a_table_pairs_only_if_no_other_of_the_source_could(lab):
    cut = {letter: f"{letter * 63}_1" for letter in "abc"}
    source = lab.database("sqlite", tables('"x y"', '"x-y"', '"p q"', "p_q", '"2024 Sales"', "a" * 63 + "_2",
                                           *cut.values()))
    target = lab.database("postgresql", tables("x_y", "p_q", "_2024_sales", "a" * 63, "b" * 63, "c" * 62))
    outcome = lab.diff(source, target)
    assert statuses(outcome) == {"x y": "error", "x-y": "error", "p q": "error", "p_q": "match", "2024 Sales": "match",
                                 cut["a"]: "error", "a" * 63 + "_2": "error", cut["b"]: "match", cut["c"]: "differ"}
    assert outcome.json["notes"] == [f"only the target has the table {'c' * 62}"]
    assert "'x y' and 'x-y' would both pair with the table 'x_y'" in lab.diff(source, target, "x y").failure
    assert lab.diff(source, target, "x y=x_y").code == 0
    lab.config_path.write_text(lab.call("init", source.url, target.url).out)
    assert statuses(lab.run()) == dict.fromkeys(["p_q", "2024 Sales", cut["b"]], "match")


def test_a_cut_name_is_shared_with_no_other_source_nor_with_its_own(lab):
    name = "t" * 62
    source = lab.database("postgresql", tables(f"eu.{name}a", f"us.{name}b", f"{name}c"))
    target = lab.database("mysql", tables(f"o_{name}"))
    assert statuses(lab.diff(source, target, "eu.*=o_{name}")) == {f"{name}a": "match"}
    assert set(statuses(lab.diff(source, target, "eu.*=o_{name}", "us.*=o_{name}")).values()) == {"error"}
    assert "which is the source's own table" in lab.diff(source, source, "t*={name}_copy").failure


def test_schemas_pair_likewise(lab):
    source = lab.database("postgresql", tables('"Sales EU".t', '"a b".t', '"a-b".u'))
    target = lab.database("postgresql", tables("sales_eu.t", "a_b.t"))
    outcome = lab.diff(source, target)
    assert statuses(outcome) == {"Sales EU.t": "match", "a b.t": "error", "a-b.u": "error"}
    assert "the schema 'Sales EU' was paired with the target's 'sales_eu'" in notes_of(outcome, "Sales EU.t")
    assert "schemas 'a b' and 'a-b' would both pair with the schema 'a_b'" in error_of(outcome, "a b.t")
    assert outcome.json["notes"] == []
    lab.config_path.write_text(lab.call("init", source.url, target.url).out)
    assert statuses(lab.run())["Sales EU.t"] == "match"
