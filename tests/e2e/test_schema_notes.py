"""Harmless schema notes share one line, after the findings."""

import re

import pytest

FOLDED = "5 harmless notes: nullability (1), type (1), column (2), key (1)"


@pytest.fixture
def sides(lab):
    return lab.pair("id int primary key, qty int, name varchar(20), memo text", "values (1, 1, 'a', 'm')",
                    "values (1, 2, 'a')", "id int, qty bigint, name varchar(5), dt date, etl_time timestamp")


def test_the_terminal_folds_them_and_keeps_what_can_lose_data(lab, sides):
    urls = [side.url for side in sides]
    text = lab.call("diff", *urls).out
    assert "the target lacks memo" in text and "only the target has" not in text
    assert re.search(r"cannot hold all such values\n +" + re.escape(FOLDED) + "\n", text), text
    for option in ("--verbose", "--schema-only"):
        listed = lab.call("diff", *urls, option).out
        assert "only the target has the column etl_time" in listed and "harmless" not in listed
    assert len(lab.diff(*sides).table["schema"]) == 7
    assert "harmless" not in lab.call("diff", *urls, "--schema", "exact").out


def test_the_page_folds_them_after_the_differing_rows(lab, sides):
    lab.diff(*sides, "--html", "page.html")
    page = (lab.folder / "page.html").read_text()
    places = [page.index(text) for text in ("cannot hold all such values", "Differing rows</h3>",
                                            f"<summary>{FOLDED}</summary>", "only the target has the column dt")]
    assert places == sorted(places)
