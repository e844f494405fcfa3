"""init on a whole ODS: its config raises no alert on a correct night, and hides no fault."""

import re
from dataclasses import replace

import pytest

import ods_thirty
from lab import DAY
from ods_thirty import TABLES, ZONE

ROUTES = [("mysql", "postgresql"), ("postgresql", "mysql")]


def propose(lab, source, target, *arguments):
    outcome = lab.call("init", source.url, target.url, *arguments)
    assert outcome.code == 0, outcome
    lab.config_path.write_text(outcome.out)
    return outcome


def entries(config):
    return {match[1]: match[0] for match in re.finditer(r'(?m)^  \{ name = "(.*?)";.*', config)}


def verdicts(lab):
    return {table["table"]: (table["status"], table["severity"]) for table in lab.run("--force").json["tables"]}


def every_table(verdict):
    return {table.name: verdict for table in TABLES}


@pytest.fixture(params=ROUTES, ids="-".join)
def ods(lab, request):
    source, target = map(lab.database, request.param)
    ods_thirty.build(source, target)
    return source, target


def test_a_correct_night_passes_unedited_and_each_fault_is_found(lab, ods):
    outcome = propose(lab, *ods, "--timezone", ZONE)
    assert "sampling 30 tables" in outcome.err
    validated = lab.call("validate")
    assert validated.code == 0 and not re.search("has no effect|sure to alert", validated.out), validated.out
    assert verdicts(lab) == every_table(("match", "none"))
    lines = entries(outcome.out)
    assert {name for name, line in lines.items() if "ignore_columns" in line} == {"accounts", "coupons", "patients"}
    assert {name for name, line in lines.items() if "mask_columns" in line} == {"contacts", "leads", "patients"}
    assert {name for name, line in lines.items() if "CHECK" in line} == {
        "accounts", "beacons", "coupons", "patients", "shipments", "shop_info", "tickets"}
    assert not re.search(rf"w[0-9a-f]{{8}}|13\d{{9}}|\d\d:\d\d:[1-5]\d|{DAY}", outcome.out + outcome.err)
    ods_thirty.plant_faults(ods[1])
    assert verdicts(lab) == every_table(("differ", "critical"))


def without_telling_names(table):
    names = {column.source: f"C{n}" for n, column in enumerate(table.columns) if column.source}
    columns = [replace(column, source=names.get(column.source), target=column.target and f"z{9 - n}q")
               for n, column in enumerate(table.columns)]
    return replace(table, columns=columns, key=table.key and tuple(map(names.get, table.key)),
                   partition=("fq", *table.partition[1:]))


def all_in_text(table):
    return replace(table, columns=[replace(column, target_type="text") for column in table.columns])


# Only its name tells the load date of `staff` from a partition.
@pytest.mark.parametrize("disguise, source_engine", [(without_telling_names, "sqlite"), (all_in_text, "mysql")])
def test_neither_names_nor_types_are_needed(lab, disguise, source_engine):
    tables = [disguise(table) for table in TABLES if table.name != "staff"]
    source, target = lab.database(source_engine), lab.database("mysql")
    ods_thirty.build(source, target, tables)
    propose(lab, source, target, "--timezone", ZONE)
    assert verdicts(lab) == {table.name: ("match", "none") for table in tables}


def test_faults_in_the_sample_change_no_setting(lab, ods):
    def settings():
        return re.sub(r"#.*", "", propose(lab, *ods, "--timezone", ZONE).out).splitlines()

    clean = settings()
    for position in (1, 4, 7):
        ods_thirty.plant_faults(ods[1], position=position)
    assert settings() == clean
    assert verdicts(lab) == every_table(("differ", "critical"))
