#!/usr/bin/python3
"""Holds the Chinese catalogue to the sources, as docs/languages.md describes. Usage: check_catalogue.py [ROOT]"""
import json
import re
import sys
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

# The files whose words can reach an alert or a page, less those that write only to the terminal or to a server, or
# have their own Chinese.
TRANSLATED = ("alerting/*", "checks/*", "common/*", "service/alerts/*", "service/config/*", "service/reports/*",
              "service/schedule/*", "service/setup/diff*", "service/console/pages/*")
NOT_TRANSLATED = ("alerting/body_template.c", "alerting/phrases.c", "alerting/waiver_wording.c", "checks/repair/*",
                  "checks/model/read_errors.c", "checks/plan/charset_sql.c", "checks/plan/conversion_sql.c",
                  "checks/run/explain.c", "checks/run/repair.c", "checks/scan/checkpoint.c", "common/progress_bar.c",
                  "service/alerts/channel_test.c", "service/alerts/operator_actions.c",
                  "service/config/channel_settings.c", "service/config/config.c", "service/config/connections.c",
                  "service/config/date_range.c", "service/config/signal_settings.c", "service/config/store_url.c",
                  "service/config/console_settings.c", "service/config/upkeep_settings.c",
                  "service/reports/*_text.c",
                  "service/reports/prometheus.c", "service/reports/terminal/*",
                  "service/schedule/run_plan.c")
UNSEEN_CALL = re.compile(r"g_(debug|info|message|warning|error|regex_\w+)"
                         r"|terminal_\w+|f?printf|sql_\w+|strstr|_Static_assert")
# SQL, the spellings of a unit, a command, or a format of json_pack().
CODE = re.compile(r"\b(SELECT|FROM|WHERE|CASE|WHEN|CAST|AS|SET|AND|OR|JOIN)\b|::"
                  r"|^( [a-z]+)+ $|^odsrecon [a-z ]+$|^[{[][][{}sobiIfnO?*+ ]+$")
PROSE = re.compile(r"(?<![\w./-])(a|[A-Za-z][a-z]+)[,:;]? +(\0\S* +)*[a-z]{2,}|\0 [a-z]{2,}\b|(^| )[A-Za-z][a-z]+:? \0")

TOKEN = re.compile(r"""/\*.*?\*/|//[^\n]*|'(?:\\.|[^'\\])*'|^\#include[^\n]*
                       |(?P<help>\.help\s*=\s*)?(?P<string>(?:"(?:\\.|[^"\\])*"\s*(?:(?:PRI|G_G)\w+\s*)?)+)
                       |(?P<call>\w*)\(|(?P<close>\))""", re.S | re.M | re.X)
CONVERSION = re.compile(r"%%|%[-+ #0]*[\d*]*(?:\.[\d*]+)?(?:hh|ll|[hlzj])?[a-zA-Z]")
HOLE = re.compile(r"%\{([^}]*)\}")
MARKED = re.compile(r"\[\[(.*?)\]\]", re.S)
MARKUP = re.compile(r"\{\{.*?\}\}|<[^>]*>|&\w+;", re.S)
SHOWN_ATTRIBUTE = re.compile(r'\b(?:title|placeholder|aria-label|data-label)="([^"]*)"')
BUILT_IN = ("number", "name", "verbatim", "text")
PAGE_GROUP = "page"
GROUPS_NOT_FROM_C = ("weekday", "alert_cause")  # strftime() and a view of the history write these
EXEMPT = "common/zh/no_entry.txt"
ANY = "\0"


class Literal(NamedTuple):
    place: str
    text: str  # with ANY for each conversion
    shown: bool


class Entry(NamedTuple):
    place: str
    group: str
    english: str
    chinese: str


def string_value(source: str) -> str:
    text = "".join("d" if macro else part for part, macro in re.findall(r'"((?:\\.|[^"\\])*)"|(\w+)', source))
    text = re.sub(r"\\(.)", lambda escape: "\n" if escape[1] == "n" else escape[1], text)
    return CONVERSION.sub(lambda conversion: "%" if conversion[0] == "%%" else ANY, text)


def is_among(path: Path, patterns: tuple[str, ...]) -> bool:
    return any(fnmatchcase(str(path), pattern) for pattern in patterns)


def literals_of(path: Path, source: str) -> Iterator[Literal]:
    translated = is_among(path, TRANSLATED) and not is_among(path, NOT_TRANSLATED)
    calls: list[str] = []
    for token in TOKEN.finditer(source):
        if token["call"] is not None:
            calls.append(token["call"])
        elif token["close"]:
            calls[-1:] = []
        elif token["string"]:
            text = string_value(token["string"])
            shown = translated and not token["help"] and not any(map(UNSEEN_CALL.fullmatch, calls))
            for line in text.split("\n"):
                yield Literal(f"{path}:{source.count(chr(10), 0, token.start()) + 1}", line,
                              shown and not CODE.search(text) and bool(PROSE.search(line)))


def read_entries(root: Path) -> list[Entry]:
    return [Entry(str(path.relative_to(root)), group, english, chinese)
            for path in sorted(root.glob("common/zh/*.json"))
            for group, pairs in json.loads(path.read_text(encoding="utf-8"), object_pairs_hook=list)
            for english, chinese in pairs]


def spellings(english: str) -> list[str]:
    """The format with each choice made in every way, and ANY for each other hole."""
    texts = [""]
    for index, part in enumerate(HOLE.split(english)):
        options = [part] if index % 2 == 0 else part.split("|") if "|" in part else [ANY]
        texts = [text + option for text in texts for option in options]
    return texts


def malformed(entries: list[Entry]) -> Iterator[str]:
    groups = {entry.group for entry in entries}
    seen = set()
    for entry in entries:
        where = f'{entry.place}: "{entry.english}"'
        if (entry.group, entry.english) in seen:
            yield f"{where} is there twice"
        seen.add((entry.group, entry.english))
        holes = dict(enumerate(HOLE.findall(entry.english), 1))
        used = {int(body.split("|")[0]): body.count("|") for body in HOLE.findall(entry.chinese)}
        for number in used.keys() - holes.keys():
            yield f"{where} has no argument {number}"
        for number, hole in holes.items():
            if used.get(number, 0) not in (0, hole.count("|") + ("|" in hole)):
                yield f"{where}: the translation of argument {number} has the wrong number of choices"
            if "|" not in hole and number not in used:
                yield f"{where}: the translation drops argument {number}"
            if "|" not in hole and hole not in BUILT_IN and hole not in groups:
                yield f"{where}: there is no group {hole}"
        if entry.group == PAGE_GROUP and sorted(MARKUP.findall(entry.english)) != sorted(MARKUP.findall(entry.chinese)):
            yield f"{where}: the translation has other tags"


def is_made_of(text: str, pieces: set[str]) -> bool:
    reached = {0}
    for end in range(1, len(text) + 1):
        if any(text[start:end] in pieces for start in reached) or (end - 1 in reached and not text[end - 1].isalpha()):
            reached.add(end)
    return len(text) in reached


def unwritten(entries: list[Entry], literals: list[Literal]) -> Iterator[str]:
    """An entry may join several strings of the code, but each of its words must come from one."""
    pieces = {piece for literal in literals for piece in literal.text.split(ANY)}
    pieces |= {clause.strip() for piece in pieces for clause in re.split("[;:(]", piece)}
    for entry in entries:
        if entry.group in GROUPS_NOT_FROM_C:
            continue
        if not any(is_made_of(text, pieces) for text in spellings(entry.english)):
            yield f'{entry.place}: no code writes "{entry.english}"'


def untranslated(entries: list[Entry], literals: list[Literal], exempt: set[str]) -> Iterator[str]:
    """A string must be an entry, or part of one that joins several strings."""
    whole = {literal.text for literal in literals}
    for text in sorted(exempt - whole):
        yield f'{EXEMPT}: no code writes "{text.replace(ANY, "%s")}"'
    known = {text for entry in entries for text in spellings(entry.english)}
    joined = "\n".join(known - whole)
    with_names = re.compile("|".join(r"\S+(?: \0)?".join(map(re.escape, text.split(ANY)))
                                     for text in known if len(re.findall("[a-z]+", text)) > 2))

    def is_covered(text: str) -> bool:
        within = ".*".join(map(re.escape, text.strip(ANY + " ,.").split(ANY)))
        return text in known or bool(with_names.fullmatch(text) or re.search(within, joined))

    for literal in literals:
        if not literal.shown or literal.text in exempt or is_covered(literal.text):
            continue
        if not all(map(is_covered, re.sub(r"^\S+: ", "", literal.text).split("; "))):
            yield f'{literal.place}: no entry for "{literal.text.replace(ANY, "%s")}"'


def page_problems(root: Path, entries: list[Entry]) -> Iterator[str]:
    known = {entry.english: entry.place for entry in entries}
    unused = dict(known)
    for path in sorted(root.glob("service/reports/pages/**/*.*")):
        source = path.read_text(encoding="utf-8")
        for english in MARKED.findall(source):
            unused.pop(english, None)
            if english not in known:
                yield f'{path.relative_to(root)}: no entry for "{english}"'
        unmarked = re.sub(r"\{\{.*?\}\}|<(code|kbd)>.*?</\1>|odsrecon", "", MARKED.sub("", source))
        for text in MARKUP.split(unmarked) + SHOWN_ATTRIBUTE.findall(unmarked) if path.suffix == ".html" else []:
            if re.search("[A-Za-z]{2}", text):
                yield f'{path.relative_to(root)}: "{text.strip()}" is not within [[ ]]'
    for english, place in unused.items():
        yield f'{place}: no page has "{english}"'


def main() -> int:
    root = Path(sys.argv[1] if len(sys.argv) > 1 else ".")
    literals = [literal for top in ("alerting", "checks", "common", "service")
                for path in sorted((root / top).rglob("*.[ch]"))
                for literal in literals_of(path.relative_to(root), path.read_text(encoding="utf-8"))]
    entries = read_entries(root)
    of_code = [entry for entry in entries if entry.group != PAGE_GROUP]
    exempt = {line.replace("%s", ANY) for line in (root / EXEMPT).read_text(encoding="utf-8").splitlines()[1:]}
    problems = [*malformed(entries), *unwritten(of_code, literals), *untranslated(of_code, literals, exempt),
                *page_problems(root, [entry for entry in entries if entry.group == PAGE_GROUP])]
    for problem in problems:
        print(problem, file=sys.stderr)
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
