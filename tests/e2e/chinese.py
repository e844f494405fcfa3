"""Finding the English that is left in a Chinese message or page."""

import re
from html.parser import HTMLParser

WORD = re.compile(r"[A-Za-z][\w.]*\w", re.A)
# Settings, commands and other words that are typed, and so are the same in Chinese.
TYPED = {"odsrecon", "accept", "waive", "scale", "rounding", "truncate", "digits", "rtrim", "column", "timezone",
         "strict", "true", "thresholds.extra", "method", "baseline", "force", "level", "MySQL", "Redis"}
COMMAND_OR_RUN_ID = re.compile(r"odsrecon [a-z-].*|\d{8}-\d{6}-\w+")
COLUMN_RULES = re.compile(r"(columns = |--columns .)\(\{ .*?; \}\)")
# A name of several words, a number, an abbreviation or a keyword of SQL.
CODE = re.compile(r".*[_\d].*|[A-Z]+")


def english_in(text, names=""):
    """The words of `text` that are neither typed by users nor in `names`."""
    known = TYPED | {part for word in WORD.findall(names) for part in [word, *word.split(".")]}
    text = COMMAND_OR_RUN_ID.sub("", COLUMN_RULES.sub("", text))
    words = {part for word in WORD.findall(text) if word not in known for part in word.split(".")}
    return sorted(word for word in words - known if len(word) > 1 and not CODE.fullmatch(word))


class Page(HTMLParser):
    """What a reader sees of a page, without its code and the values of rows."""

    def __init__(self, path):
        super().__init__()
        self.texts, self.skipped, self.language = [], [], None
        self.feed(path.read_text())

    def handle_starttag(self, tag, attributes):
        attributes = dict(attributes)
        self.language = attributes.get("lang", self.language)
        is_data = attributes.get("class") in ("value", "fact")
        if tag in ("style", "script", "code") or is_data or self.skipped[-1:] == [tag]:
            self.skipped.append(tag)
        for name in ("title", "placeholder", "aria-label", "data-label"):
            self.handle_data(attributes.get(name) or "")

    def handle_endtag(self, tag):
        if self.skipped[-1:] == [tag]:
            self.skipped.pop()

    def handle_data(self, data):
        if data.strip() and not self.skipped:
            self.texts.append(data.strip())

    @property
    def text(self):
        return "\n".join(self.texts)
