"""Every route, as nobody and as each user, by token and by cookie: who gets in, and what they see."""

import html
import json
import re
import sqlite3
from contextlib import closing
from dataclasses import dataclass, field
from datetime import date, timedelta
from urllib.parse import quote, urlencode

import receivers
from console import USERS, token
from lab import DAY, ROOT
from servers import free_port
from shop import NIGHT, at, signal
from visitor import Visitor

MARKUP = "<planted a='1'>"
ORDERS = f"o/r {MARKUP}"

# Only users with row_values may see these.
KEY, MISSING_KEY, MAX_KEY, RULE_KEY, WAIVED_KEY = (f"7140928361{last}" for last in (11, 22, 99, 33, 44))
SOURCE_VALUE, TARGET_VALUE, GROUP, LATEST, QUANTILE = "at-the-source", "in-the-copy", "g-north", "13:57:41", "735192846"
FILTERED, QUOTED = "in-a-filter", "quoted-by-the-server"
ROWS = (KEY, MISSING_KEY, SOURCE_VALUE, TARGET_VALUE)
DETAILS = (*ROWS, MAX_KEY, RULE_KEY, WAIVED_KEY, GROUP, LATEST, QUANTILE, FILTERED)
ROW_VALUES = (*DETAILS, QUOTED)

# Nobody may see these.
MASKED, PASSWORD, SQL_SECRET, HOOK_URL_SECRET = "masked-phone", "database-password", "secret-in-sql", "secret-of-hook"
WRONG_TOKEN = token("stranger")
SECRETS = (MASKED, PASSWORD, SQL_SECRET, HOOK_URL_SECRET, receivers.SECRETS["webhook"], WRONG_TOKEN, *map(token, USERS))

ROLES = ["nobody", "viewer", "scheduler", "operator"]
SPARE_DAYS = [str(date.fromisoformat(DAY) - timedelta(days)) for days in range(64)]
PARTITION = "/tables/{table}/partitions/{partition}"


@dataclass
class Case:
    """With the table `spare`, each request that gets in has a differing partition of its own."""

    route: str
    role: str = "viewer"
    status: int = 200
    table: str = ORDERS
    send: dict = field(default_factory=dict)  # the query or the body
    shows: tuple = ()  # to a user with row_values
    needs_row_values: bool = False

    def __post_init__(self):
        self.method, self.path = self.route.split()
        self.is_page = not self.path.startswith(("/api/", "/metrics", "/healthz"))


def form(action, role="operator", **fields):
    """It acts; and without a reason it is refused, on the page of a partition with planted values."""
    route = f"POST {PARTITION}/{action}"
    return [Case(route, role, 303, "spare", {"reason": MARKUP, **fields}), Case(route, role, 400, shows=ROWS)]


def call(collection, role="operator", status=200, **members):
    return Case(f"POST /api/v1/{collection}", role, status, "spare", {"table": "{table}", **members})


CASES = [
    Case("GET /healthz", "nobody"),
    Case("GET /sign-in", "nobody"),
    Case("GET /"),
    Case("GET /", send={"owner": MARKUP, "name": MARKUP}),
    Case("GET /incidents", shows=(QUOTED,)),
    Case("GET /incidents/{id}"),
    Case("GET /incidents/{id}", table="unreadable", shows=(QUOTED,)),
    Case("GET /tables/{table}", shows=(WAIVED_KEY, FILTERED)),
    Case("GET /tables/{table}", table="unreadable"),
    Case(f"GET {PARTITION}", shows=DETAILS),
    Case(f"GET {PARTITION}", send={"lang": "zh"}, shows=DETAILS),
    Case(f"GET {PARTITION}", table="unreadable", shows=(QUOTED,)),
    Case(f"GET {PARTITION}", table="signalled"),
    Case(f"GET {PARTITION}", table=f"no {MARKUP}", status=404),
    Case(f"GET {PARTITION}/rows.csv", shows=ROWS, needs_row_values=True),
    Case("GET /review"),
    Case("GET /review", send={"owner": MARKUP}),
    Case("GET /metrics"),
    Case("GET /api/v1/openapi.json"),
    Case("GET /api/v1/tables"),
    Case(f"GET /api/v1{PARTITION}", shows=DETAILS),
    Case(f"GET /api/v1{PARTITION}", table="unreadable", shows=(QUOTED,)),
    Case("GET /api/v1/gate", status=409, send={"table": "{table}", "date": DAY}),
    Case("GET /api/v1/gate", status=503, table="unreadable", send={"table": "{table}", "date": DAY}, shows=(QUOTED,)),
    Case("GET /api/v1/gate", status=425, table="signalled", send={"table": "{table}", "date": DAY}),
    Case("GET /api/v1/incidents", shows=(QUOTED,)),
    *form("ack"),
    *form("silence", **{"for": "1h"}),
    *form("accept", seen="{seen}"),
    *form("waive", subject="column v", **{"for": "1d"}),
    *form("check", "scheduler"),
    Case("POST /incidents/{id}/ack", "operator", 303, "spare", {"reason": MARKUP}),
    call("signals", "scheduler", 202, date="{partition}", status_="running"),
    call("checks", "scheduler", 202, date="{partition}"),
    call("acks", date="{partition}"),
    call("acceptances", date="{partition}", reason=MARKUP),
    call("silences", date="{partition}", reason=MARKUP, for_="1h"),
    call("waivers", column="v", reason=MARKUP, for_="1d"),
    Case("POST /api/v1/acks", "operator", table="unreadable", send={"table": "{table}"}),
    Case("POST /api/v1/acceptances", "operator", table="unreadable",
         send={"table": "{table}", "date": DAY, "reason": MARKUP}),
    Case("POST /api/v1/waivers", "operator",
         send={"table": "{table}", "key": f"id={WAIVED_KEY}", "reason": MARKUP, "for": "1d"}),
    Case(f"POST {PARTITION}/waive", "operator", 303,
         send={"subject": f"key id={MISSING_KEY}", "reason": MARKUP, "for": "1d"}),
    Case("POST /sign-in", "nobody", 401, send={"token": WRONG_TOKEN}),
    Case("POST /sign-out", "nobody", 303),
]


def test_every_route_has_a_case():
    source = (ROOT / "service/console/routes.c").read_text()
    routes = re.findall(r'\{\s*"(\w+)",\s*"([^"]+)",\s*ROLE_(\w+)', source)
    assert len(routes) == source.count("ROUTE_FOR_")
    assert {(method, path, role.lower()) for method, path, role in routes} == \
        {(case.method, case.path, case.role) for case in CASES}


def plant(shop, redis):
    """Drivers cut the value out of a failed conversion's message, so `unreadable` fails in another way."""
    def row(key, note="", amount=1, status="'paid'", phone=""):
        return f"('{key}', '{DAY}', '{note}', {amount}, '{GROUP}', {status}, '{phone}', '{DAY} {LATEST}')"

    shop.both(f"""create table orders (id bigint primary key, dt text, note text, amount int, region text, status text,
                                       phone text, changed_at timestamp);
                  insert into orders values {row(MAX_KEY, amount=QUANTILE)}, {row(RULE_KEY, status="null")};
                  create table unreadable (id int primary key, dt text, v text);
                  insert into unreadable values (1, '{DAY}', '{QUOTED}')""")
    shop.source.sql(f"insert into orders values {row(KEY, SOURCE_VALUE + '<planted>', phone=MASKED)}, "
                    f"{row(MISSING_KEY)}, {row(WAIVED_KEY)}")
    shop.target.sql(f"insert into orders values {row(KEY, TARGET_VALUE)}")
    shop.create("signalled")
    shop.create("spare", rows=1, days=SPARE_DAYS)
    shop.target.sql("update spare set v = 2")
    (shop.lab.folder / "secret").write_text(SQL_SECRET)
    # The second channel fails, so that pages have its error to show.
    hooks = receivers.channels(shop.hook.channel("hook"), f'{{ name = "down"; type = "webhook"; '
                               f'url = "http://127.0.0.1:{free_port()}/{HOOK_URL_SECRET}"; }}')
    shop.lab.configure(shop.source, shop.target, f"""
        {{ name = "orders"; id = "{ORDERS}"; owner = "{MARKUP}"; reason = "{MARKUP}"; mask_columns = ["phone"];
           sums = ["amount"]; group_by = ["region"]; quantiles = [0.99]; updated_column = "changed_at";
           source_where = "dt not in ('{FILTERED}', '${{file:{shop.lab.folder}/secret}}')";
           rules = ( {{ check = "not_null"; column = "status"; name = "{MARKUP}"; }} ); }},
        {{ name = "unreadable"; columns = ( {{ name = "v"; source_sql = "v::regclass::text"; }} ); }},
        {{ name = "signalled"; }}, {{ name = "spare"; }}""", source_settings=f'password = "{PASSWORD}";',
                       defaults='partition = "dt"; level = "L3";',
                       top=f'signals = {{ url = "{redis.url}"; }}; {hooks}')
    for arguments, code in (
            (["waive", ORDERS, "--key", f"id={WAIVED_KEY}", "--reason", MARKUP, "--for", "9d"], 0),
            (["run", "--force", "--tables", "spare", "--date", f"{SPARE_DAYS[-1]}..{DAY}"], 1),
            (["run", "--force", "--tables", "o/r*,unreadable", "--date", DAY], 2)):
        outcome = shop.lab.call(*arguments, **at(NIGHT))
        assert outcome.code == code, outcome
    signal(redis, "signalled")


class Caller:
    def __init__(self, console, user=None, bearer=None, by_cookie=False):
        self.user, self.bearer, self.by_cookie = user, bearer, by_cookie
        self.visitor = Visitor(console).sign_in(user) if by_cookie else Visitor(console)
        self.has_row_values = bool(user) and user.endswith("_rows")

    def __repr__(self):
        return f"{self.user or self.bearer or 'nobody'} {'by cookie' if self.by_cookie else ''}"

    def refusal(self, case):
        """The status with which it is turned away, or None."""
        if case.role == "nobody":
            return None
        if not self.user or (self.by_cookie and case.method == "POST" and not case.is_page):
            return 303 if case.is_page and not self.bearer else 401
        if ROLES.index(self.user.removesuffix("_rows")) < ROLES.index(case.role):
            return 403
        return 403 if case.needs_row_values and not self.has_row_values else None

    def ask(self, case, names, client):
        path = case.path.format(**{name: quote(value, safe="") for name, value in names.items()})
        send = {name.rstrip("_"): value.format(**names) for name, value in case.send.items()}
        headers = {"X-Forwarded-For": client, **({"Authorization": f"Bearer {self.bearer}"} if self.bearer else {})}
        self.visitor.cookies.pop("odsrecon_language", None)
        if case.method == "GET":
            return self.visitor.get(f"{path}?{urlencode(send)}".rstrip("?"), headers)
        if not case.is_page:
            return self.visitor.request("POST", path, json.dumps(send), headers)
        if self.by_cookie and case.role != "nobody":
            assert self.visitor.post(path, headers, form_token=None, **send).status == 403
        return self.visitor.post(path, headers, **send)


def names_for(case, partition, shop, console):
    incident = shop.history.sql(f"""select id from incidents where subject = '{case.table.replace("'", "''")}'
                                    and partition_id = '{partition}'""")
    names = {"table": case.table, "partition": partition, "id": incident[0][0] if incident else "none"}
    if "seen" in case.send:
        page = console.get(PARTITION.format(**names)).text
        names["seen"] = html.unescape(re.search(r'name="seen" value="([^"]*)"', page)[1])
    return names


def stored(shop, redis):
    with closing(sqlite3.connect(shop.lab.history_path)) as history:
        return list(history.iterdump()), {key: redis.cli("get", key) for key in redis.cli("keys", "*").splitlines()}


def text_of(reply):
    """Also without its tags, since marks within a value would hide it from a search."""
    return f"{reply.headers}{reply.text}{html.unescape(re.sub('<[^>]*>', '', reply.text))}"


def faults_of(reply, case, caller, nonces):
    refusal = caller.refusal(case)
    if reply.status != (refusal or case.status):
        yield f"answers {reply.status}: {reply.text[-300:]}"
    if refusal == 303 and not reply.headers.get("Location", "").startswith("/sign-in?next=/"):
        yield "does not lead to signing in"
    if refusal and not case.is_page and list(reply.json) != ["error"]:
        yield "is not an error in JSON"

    is_html = reply.headers["Content-Type"].startswith("text/html")
    text = text_of(reply)
    allowed = caller.has_row_values and not refusal
    yield from (f"gives away {each}" for each in SECRETS + (() if allowed else ROW_VALUES) if each in text)
    yield from (f"does not show {each}" for each in case.shows if allowed and each not in text)
    if is_html and re.search(r"<planted|a='1'|<[^>]* (style|on\w+)=", reply.text):
        yield "has markup that is not its own"

    policy = reply.headers["Content-Security-Policy"]
    if "default-src 'none'" not in policy or "frame-ancestors 'none'" not in policy or "unsafe" in policy:
        yield f"has the policy {policy}"
    if is_html:
        nonce = re.search(r"'nonce-(\w{32,})'", policy)[1]
        if nonce in nonces or set(re.findall(r"<(?:script|style)([^>]*)>", reply.text)) != {f' nonce="{nonce}"'}:
            yield "has a wrong nonce"
        nonces.add(nonce)
    if [reply.headers[name] for name in ("Cache-Control", "X-Content-Type-Options", "Strict-Transport-Security")] != \
            ["no-store", "nosniff", "max-age=31536000"]:
        yield "lacks a header"
    if not all(each.endswith("; HttpOnly; SameSite=Lax; Secure") for each in reply.headers.get_all("Set-Cookie", [])):
        yield "sets an open cookie"


def test_nobody_gets_what_they_should_not(pg_shop, redis, console):
    plant(pg_shop, redis)
    # As if behind a proxy, so that each wrong token comes from another client, and none is limited.
    console.start(settings='tls_proxies = ["127.0.0.1"];')
    callers = [Caller(console), Caller(console, bearer=WRONG_TOKEN),
               *(Caller(console, user, bearer=token(user)) for user in USERS),
               *(Caller(console, user, by_cookie=True) for user in USERS)]
    spare_days, nonces, faults = iter(SPARE_DAYS), set(), []

    def try_each(changes_something):
        for number, case in enumerate(CASES):
            for place, caller in enumerate(callers):
                if changes_something == (case.method == "POST" and not caller.refusal(case) and case.status < 400):
                    partition = next(spare_days) if changes_something and case.table == "spare" else DAY
                    reply = caller.ask(case, names_for(case, partition, pg_shop, console), f"10.0.{number}.{place}")
                    faults.extend(f"{case.route} of {case.table}, as {caller}: {fault}"
                                  for fault in faults_of(reply, case, caller, nonces))

    before = stored(pg_shop, redis)
    try_each(changes_something=False)
    assert stored(pg_shop, redis) == before
    try_each(changes_something=True)
    # The record of those actions gives nothing away either.
    operator = Caller(console, "operator", by_cookie=True)
    for case in (case for case in CASES if case.method == "GET"):
        text = text_of(operator.ask(case, names_for(case, DAY, pg_shop, console), "10.1.0.1"))
        faults.extend(f"{case.route} of {case.table} then gives away {each}" for each in SECRETS + ROW_VALUES
                      if each in text)
    assert not faults, "\n".join(faults)

    assert MARKUP in html.unescape(console.get(f"/tables/{quote(ORDERS, safe='')}/partitions/{DAY}").text)
    assert {person for person, in pg_shop.history.sql("select acted_by from actions where via <> 'command'")} == \
        {user for user in USERS if "viewer" not in user}
    assert not [each for each in SECRETS + ROW_VALUES if each in console.log.read_text()]
