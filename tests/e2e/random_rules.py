"""Random rules for a random table, drawn from its own values so that some rows fail, and what each finds."""

import json
import re
from decimal import Decimal
from typing import Callable, NamedTuple

import random_columns as families

NUMBERS = [families.integers, families.unsigned, families.decimals, families.doubles]
ORDERED = [*NUMBERS, families.dates, families.instants, families.times]
LISTED = [*ORDERED, families.singles, families.booleans, families.texts, families.labels, families.uuids]
PATTERNS = [r"^[0-9]+$", r"^-?\d{1,3}$", r"a", r"^[^a]", r"^\w+$", r"(A|b).?$", r"^(?:pa|1)", r"[%_|]\S", r"^.{2,4}$",
            r"订", r"^(a+|b)*$", r"(?i)^a", r"['\"\\]", r"^[a-z ,:~-]+$"]


class Rule(NamedTuple):
    settings: dict
    failing: Callable  # of a side's rows


def text_of(value):
    return format(value, "f") if isinstance(value, Decimal) else repr(value) if isinstance(value, float) else str(value)


def on_values(column, position, is_right, **settings):
    return Rule({"column": column.name, **settings},
                lambda rows: sum(row[position] is not None and not is_right(row[position]) for row in rows))


def unique_rule(columns, positions):
    def failing(rows):
        tuples = [each for row in rows if None not in (each := tuple(row[position] for position in positions))]
        return len(tuples) - len(set(tuples))
    return Rule({"check": "unique", "column": [columns[position].name for position in positions]}, failing)


def range_rule(rng, column, position, values):
    if column.family in (*NUMBERS, families.singles) and (column.family is families.singles or rng.random() < 0.5):
        values = [Decimal(text) for text in ("-1000", "-1", "-0.5", "0", "0.25", "1", "100", "4000000000.5")]
    low, high = sorted(rng.choices(values, k=2))
    bounds = rng.choice([{"min": low}, {"max": high}, {"min": low, "max": high}])
    return on_values(column, position, lambda value: bounds.get("min", value) <= value <= bounds.get("max", value),
                     check="range", **{name: text_of(bound) for name, bound in bounds.items()})


def rules_of_column(rng, column, position, values):
    yield Rule({"check": "not_null", "column": column.name}, lambda rows: sum(row[position] is None for row in rows))
    writable = [value for value in values if not re.search(r"[\n\t]", str(value))]
    if column.family in LISTED and writable:
        listed = rng.choices(writable, k=len(writable))
        yield on_values(column, position, listed.__contains__, check="values", values=list(map(text_of, listed)))
    if column.family in (*ORDERED, families.singles) and values:
        yield range_rule(rng, column, position, values)
    if column.family in (families.texts, families.labels, families.integers):
        pattern = rng.choice(PATTERNS)
        regex = re.compile(re.sub(r"\$$", r"\\Z", pattern), re.ASCII)
        yield on_values(column, position, lambda value: regex.search(str(value)), check="pattern", pattern=pattern)


def random_rules(rng, columns, source_rows):
    rules = [unique_rule(columns, rng.sample(range(len(columns)), min(count, len(columns)))) for count in (1, 2)]
    for position, column in enumerate(columns):
        rules += rules_of_column(rng, column, position,
                                 [row[position] for row in source_rows if row[position] is not None])
    return rules


def as_settings(rules):
    groups = (" ".join(f"{name} = {json.dumps(value, ensure_ascii=False)};" for name, value in rule.settings.items())
              for rule in rules)
    return f"rules = ({', '.join(f'{{ {group} }}' for group in groups)});"


def check_rules(rules, rows, result, context):
    assert len(result["rules"]) == len(rules), context
    for rule, found in zip(rules, result["rules"]):
        source, target = map(rule.failing, rows)
        origin = None if target == 0 else "source" if source >= target else "sync"
        assert (found["passed"], found["failing"], found["origin"]) == (target == 0, target, origin), (
            rule.settings, context)
