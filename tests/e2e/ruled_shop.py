"""A shop whose table `t` is under rules: what the tests of a broken rule's outputs share."""

import json

from lab import DAY

RULES = ('{ check = "not_null"; column = "v"; }', '{ check = "range"; column = "v"; max = "100"; }')
SELDOM_CRITICAL = 'level = "L3"; thresholds = { rows = { warning = "1%"; critical = "50%"; }; };'
NULLS = "rule not_null:v is broken: 2 rows with no v (20%); the source has the same fault"
# Markup, a formula, a label's end, a mention and a placeholder.
ODD_NAME = '=1+1 <img src=x> "}\\ <!here> {{run}}'


def configure(shop, *more_rules, settings='level = "L3";', **others):
    shop.configure(f'{{ name = "t"; {settings} rules = ({", ".join([*RULES, *more_rules])}); }}', **others)


def stock(shop, *more_rules, days=(DAY,), **others):
    """Ten rows a day, two of which have no v on either side."""
    shop.create("t", rows=10, days=days)
    shop.both("update t set v = null where v in (1, 2)")
    configure(shop, *more_rules, **others)
    return shop


def odd_rule():
    return f'{{ check = "range"; column = "v"; max = "9"; name = {json.dumps(ODD_NAME)}; }}'


def events(hook):
    """Those since the last call."""
    bodies = hook.bodies
    hook.accepted.clear()
    return [(body["data"]["event"], body["data"]["severity"]) for body in bodies]
