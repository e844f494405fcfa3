"""The check of the layout, which `make lint` runs, fails on each thing that it is there to find."""

import subprocess
import sys

import pytest

from lab import ROOT

SOUND = {"common/units.h": "typedef struct {\n    int count;\n} Units;\n",
         "common/units.c": '#include "common/units.h"\n', "service/config/config.h": '#include "common/units.h"\n'}


@pytest.mark.parametrize("path, text, words", [
    ("service/commands/units.c", "const Command command_units = {0};\n", None),
    ("common/clock.h", '\n#include "service/config/config.h"\n', "common/clock.h:2: includes service/config/config.h"),
    ("checks/db/mysql/types.h", '#include "checks/db/sqlite/dialect.h"\n', "not below checks/db/mysql"),
    ("service/extra/thing.h", "", "service/extra is not in LAYERS"),
    ("alerting/sizes.h", "typedef enum { SMALL } Units;\n", "the type Units"),
    ("alerting/sizes.h", "typedef bool (*Units)(int count);\n", "the type Units"),
    ("alerting/units.h", "", "the file name units"),
    ("alerting/sizes.c", "", "has no header"),
    ("service/schedule/due.h", 'store_query(store, "SELECT 1", NULL, error);\n', "belongs in service/history"),
    ("service/console/pages/rows.h", "results_load(store, id, error);\n", "only through row_values.h"),
    ("service/console/api/rows.h", "if (request->user->row_values)\n", "only through row_values.h"),
])
def test_the_layout_check(tmp_path, path, text, words):
    for name, content in {**SOUND, path: text}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(content)
    checked = subprocess.run([sys.executable, ROOT / "scripts/check_layout.py", tmp_path],
                             capture_output=True, text=True)
    problems = checked.stderr.splitlines()
    assert checked.returncode == len(problems) == bool(words) and (words or "") in checked.stderr
