"""Masked values and file secrets reach no result, log, history or alert."""

import pytest

from lab import DAY

MOBILE = "13800001234"
SECRET = "s3cret-Tenant-0123456789-abcdefghijklmnopqrstuvwxyz-ABCDEFGHIJKLMNOPQRSTUVWXYZ-9876543210"
FAILING = {  # a function that quotes the row's value in its error, and how to call it
    "postgresql": ("create function f(v text) returns bool language plpgsql as $$ begin raise 'bad %', v; end $$",
                   "f(mobile)"),
    "mysql": ("create function f(v text) returns bool deterministic "
              "begin signal sqlstate '45000' set message_text = v; return true; end", "f(mobile)"),
    "sqlite": ("", "json_extract('{}', 'x' || mobile) is null"),
}


def everything_said(shop, *outcomes):
    history = b"".join(path.read_bytes() for path in shop.lab.folder.glob("history.db*")).decode(errors="replace")
    return "".join(outcome.out + outcome.err for outcome in outcomes) + history + str(shop.hook.tables())


def two_tables(shop, engine, then=""):
    shop.source, shop.target = shop.lab.pair("id int primary key, mobile text", f"values (1, '{MOBILE}')",
                                             f"values (2, '{MOBILE}')", engine=engine)
    if then:
        shop.both(then)


@pytest.mark.parametrize("engine, odbc", [("postgresql", False), ("postgresql", True), ("mysql", False),
                                          ("sqlite", False)])
def test_a_servers_error_carries_no_masked_value(shop, engine, odbc):
    function, call = FAILING[engine]
    two_tables(shop, engine, function)
    shop.source = shop.source.odbc if odbc else shop.source
    table = f'{{ name = "t"; level = "L3"; source_where = "{call}"; }}'
    outcomes = []
    for method in ("stream", "pushdown"):
        shop.configure(table, defaults=f'mask_columns = ["mob*"]; method = "{method}";')
        outcomes += [shop.lab.run("-v"), shop.lab.run("-v", "--level", "L1")]
    assert all("withheld" in outcome.failure for outcome in outcomes)
    assert shop.alerts() and MOBILE not in everything_said(shop, *outcomes)
    shop.configure(table, defaults='mask_columns = ["email"];')
    assert MOBILE in shop.lab.run().failure


@pytest.mark.parametrize("engine", ["postgresql", "mysql", "sqlite"])
def test_a_wrong_name_in_a_masked_tables_filter_is_still_said(shop, engine):
    two_tables(shop, engine)
    shop.configure('{ name = "t"; mask_columns = ["mobile"]; source_where = "tenantt = 1"; }', defaults="")
    assert "tenantt" in shop.lab.run().failure


@pytest.mark.parametrize("secret, setting", [
    (SECRET, """source_where = "mobile <> '%s'";"""),
    (SECRET, """target_query = "select * from t where mobile <> '%s'";"""),
    ("Zq7x", """target_where = "mobile <> 'tenant_%s_eu'";"""),
    (SECRET, """source_where = "mobile = = '%s'";"""),
], ids=["filter", "query", "inside a word", "cut short in a syntax error"])
def test_a_file_secret_in_sql_is_not_kept_or_shown(shop, secret, setting):
    two_tables(shop, "mysql")
    (shop.lab.folder / "tenant").write_text(secret + "\n")
    shop.configure(f'{{ name = "t"; level = "L3"; {setting % "${file:tenant}"} }}', defaults="")
    outcomes = [shop.lab.run("-v"), shop.lab.call("explain", "t"), shop.lab.call("history", "t", "--date", DAY, "-v")]
    said = everything_said(shop, *outcomes)
    assert shop.alerts() and "***" in said and secret[:12] not in said
