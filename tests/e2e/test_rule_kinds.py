"""Each kind of rule, passing and broken, with each origin, on each engine and by each method."""

import pytest

import rule_cases
from lab import MIXES, mix_settings
from rule_values import check_edge_values

WAYS = {"stream": {"settings": 'level = "L3"; method = "stream";'},
        "L2": {"settings": 'level = "L2";'},
        "L1": {"settings": 'level = "L1";'},
        "L1 streamed": {"settings": 'level = "L1"; method = "stream";'},
        "sampled": {"settings": 'level = "L3"; sample = "50%";'},
        "on disk": {"settings": 'level = "L3"; slice_rows = 7;', "top": 'memory = "1KB";'},
        "counted at the server": {"settings": 'level = "L3"; method = "pushdown"; max_stream_rows = 1;'},
        **{mix: {"settings": 'level = "L3";', **mix_settings(mix)} for mix in MIXES}}


@pytest.mark.parametrize("source, target", [("mysql", "postgresql"), ("postgresql", "mysql"), ("sqlite", "sqlite")])
def test_every_rule_by_every_method(lab, source, target):
    databases = rule_cases.load_pair(lab.database(source), lab.database(target))
    for name, way in WAYS.items():
        rule_cases.configure(lab, databases, **way)
        outcome = lab.run("--verbose")
        assert "the rules are streamed" not in outcome.err, name
        rule_cases.check_outcome(outcome)


@pytest.mark.threaded
@pytest.mark.parametrize("engine", ["postgresql", "mysql", "sqlite"])
def test_every_rule_through_odbc(lab, engine):
    databases = rule_cases.load_pair(lab.database(engine), lab.database(engine))
    for way in ("stream", "L1", "pushdown"):
        rule_cases.configure(lab, [database.odbc for database in databases], **WAYS[way])
        rule_cases.check_outcome(lab.run())


@pytest.mark.parametrize("engine", ["postgresql", "mysql", "sqlite"])
def test_a_server_counts_edge_values_as_the_stream_does(lab, engine):
    check_edge_values(lab, lab.database(engine), lab.database(engine))
