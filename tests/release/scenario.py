"""Plays a release's scenario.txt with the program under test, and notes the interface that it shows."""

import json
import re
import shlex
import shutil
from pathlib import Path

from receivers import SECRETS, Reply
from servers import Database

RELEASES = sorted(path.parent for path in Path(__file__).resolve().parent.glob("*/interface.txt"))
HISTORIES = ("sqlite", "postgresql")

# JSON members whose values are words that a script may branch on.
WORD_MEMBERS = {"status", "severity", "level", "kind", "code", "problem", "event", "type", "aspect", "worst", "now"}
JSON_TYPES = {dict: "object", list: "array", str: "string", bool: "boolean", int: "number", float: "number"}

TABLE = """create table {0} (id int primary key, dt text, shop text, amount int, updated_at timestamp);
insert into {0} select value, iif(value <= 3, '2026-12-23', '2026-12-24'), iif(value % 2, 'east', 'west'), value * 10,
                       iif(value <= 3, '2026-12-23', '2026-12-24') || ' 12:00:00' from json_each('[1, 2, 3, 4, 5, 6]');
"""


def json_fields(value, path=""):
    """Each path in a document, and again with its type unless it is null."""
    if path:
        yield path
        if value is not None:
            yield f"{path}: {JSON_TYPES[type(value)]}"
    if isinstance(value, dict):
        for name, member in value.items():
            yield from json_fields(member, f"{path}.{name}")
            if name in WORD_MEMBERS and isinstance(member, str):
                yield f"{path}.{name}: string = {member}"
    elif isinstance(value, list):
        for item in value:
            yield from json_fields(item, f"{path}[]")


def columns_of(history):
    """{table or view: its columns}"""
    query = {"sqlite": "select m.name, c.name from sqlite_master m, pragma_table_info(m.name) c "
                       "where m.type in ('table', 'view') and m.name not like 'sqlite%' order by m.name, c.cid",
             "postgresql": "select table_name, column_name from information_schema.columns "
                           "where table_schema = 'public' order by table_name, ordinal_position"}
    columns = {}
    for relation, column in history.sql(query[history.engine]):
        columns.setdefault(relation, []).append(column)
    return columns


def rows_of(history, columns):
    """{table or view: its rows, in those columns}"""
    return {relation: sorted(history.sql(f"select {', '.join(names)} from {relation}"), key=repr)
            for relation, names in columns.items()}


class Site:
    """The databases, Redis and receivers that a release's odsrecon.conf names. Each step is a `step_` method."""

    def __init__(self, release, lab, redis, receivers, history="sqlite"):
        self.release, self.lab, self.redis = release, lab, redis
        self.source, self.target, self.history = (Database(lab.servers["sqlite"], str(lab.folder / f"{name}.db"))
                                                  for name in ("source", "target", "history"))
        if history != "sqlite":
            self.history = lab.database(history)
        self.hooks = {name: receivers.http("webhook") for name in ("team", "pager")}
        self.noted = set()
        shutil.copy(release / "odsrecon.conf", lab.config_path)
        lab.env.update(HISTORY=self.history.url, REDIS=redis.url, HOOK_SECRET=SECRETS["webhook"], SUDO_USER="ann",
                       **{f"{name.upper()}_URL": hook.url for name, hook in self.hooks.items()})

    def steps(self):
        lines = (self.release / "scenario.txt").read_text().splitlines()
        return [line.partition(" ")[::2] for line in lines if line and not line.startswith("#")]

    def saved_steps(self):
        steps = self.steps()
        return steps[:steps.index(("save", ""))]

    def play(self, steps):
        for name, text in steps:
            getattr(self, f"step_{name}")(text)

    def restore(self):
        """Bring everything to where the release left it at `save`, without running the program."""
        self.play(step for step in self.saved_steps() if step[0] in ("at", "create", "source", "target", "both"))
        self.history.sql((self.release / f"history.{self.history.engine}.sql").read_text())
        keys = json.loads((self.release / f"redis.{self.history.engine}.json").read_text())
        assert self.redis.cli("mset", *(word for pair in keys.items() for word in pair)) == "OK"

    def call(self, *arguments):
        return self.lab.call(*arguments, "--format", "json")

    def redis_keys(self):
        keys = sorted(self.redis.cli("keys", "*").splitlines())
        return dict(zip(keys, self.redis.cli("mget", *keys).splitlines()))

    def step_at(self, time):
        self.lab.env["ODSRECON_NOW"] = time

    def step_create(self, names):
        self.step_both("".join(map(TABLE.format, names.split())))

    def step_source(self, statements):
        self.source.sql(statements)

    def step_target(self, statements):
        self.target.sql(statements)

    def step_both(self, statements):
        self.step_source(statements)
        self.step_target(statements)

    def step_redis(self, command):
        assert self.redis.cli(*shlex.split(command)) == "OK"

    def step_receiver(self, text):
        name, *statuses = text.split()
        *self.hooks[name].script, self.hooks[name].always = (None if status == "up" else Reply(int(status))
                                                             for status in statuses)

    def step_odsrecon(self, line):
        words = shlex.split(line)
        outcome = self.call(*words)
        self.noted.add(f"exit {self.lab.env['ODSRECON_NOW']} {line}: {outcome.code}")
        if outcome.out:
            self.note_json("json " + " ".join(words[:2 if words[0] == "alert" else 1]), outcome.json)

    def step_start(self, line):
        self.process = self.lab.start(*shlex.split(line))

    def step_stop(self, _):
        self.process.terminate()
        self.lab.finish(self.process)

    def step_save(self, _):
        for key, value in self.redis_keys().items():
            self.noted.add(f"redis key {key}")
            if value.startswith("{"):
                self.note_json(f"redis {key.split(':')[1]}", json.loads(value))
        self.note_metrics()

    def note_json(self, name, document):
        self.noted.update(f"{name} {field}" for field in json_fields(document))

    def note_metrics(self):
        for name, labels in re.findall(r"(?m)^(\w+)(\S*) ", (self.lab.folder / "odsrecon.prom").read_text()):
            self.noted.add(f"metric {name}")
            for label, value in re.findall(r'(\w+)="(.*?)"', labels):
                self.noted.add(f"metric {name} {label}")
                if label not in ("table", "owner"):
                    self.noted.add(f"metric {name} {label} = {value}")

    def note_options(self, command):
        text = self.lab.call(*command.split(), "--help").out
        for short, name, value in re.findall(r"(?m)^  (?:(-\w), )?(--[\w-]+)(?: (\S+))?  ", text):
            for spelling in filter(None, (short, name)):
                flag = f"flag {command or 'odsrecon'} {spelling}"
                self.noted.add(f"{flag} VALUE" if value else flag)
                self.noted.update(f"{flag} VALUE = {word}" for word in value.split("|") if "|" in value)
        return text

    def note_commands(self):
        listing = self.note_options("").split("\nCommands:\n")[1].split("\n\n")[0]
        for command in re.findall(r"(?m)^  (\S+(?: \S+)?)  ", listing):
            self.noted.add(f"command {command}")
            self.note_options(command)

    def note_settings(self):
        """The man page is printed from the tables that parse the config. It nests groups with .RS and .RE."""
        page, groups, name = self.lab.call("generate", "man-config").out, [], None
        for nesting, setting, words in re.findall(r"(?m)^(?:\.(RS|RE)|\.B\n\\&(\w+) ?(.*))$", page):
            if nesting:
                groups = [*groups, name] if nesting == "RS" else groups[:-1]
                continue
            name, path = setting, ".".join([*groups, setting])
            self.noted.add(f"setting {path}")
            self.noted.update(f"setting {path} = {word}" for word in words.split("|") if word)

    def interface(self):
        """Play the whole scenario, and return what the program showed, as the lines of interface.txt."""
        self.play(self.steps())
        self.note_commands()
        self.note_settings()
        for hook in self.hooks.values():
            for body in hook.bodies:
                self.note_json("webhook", body)
        self.noted.add("csv " + (self.lab.folder / "rows.csv").read_text("utf-8-sig").splitlines()[0])
        self.noted.update(f"column {relation}.{column}" for relation, columns in columns_of(self.history).items()
                          for column in columns)
        return self.noted
