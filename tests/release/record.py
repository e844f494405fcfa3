"""Records a release: ODSRECON=PATH/odsrecon python3 tests/release/record.py VERSION"""

import glob
import json
import os
import re
import socket
import subprocess
import sys
import tempfile
from contextlib import ExitStack, closing
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent / "e2e"))

from lab import Lab  # noqa: E402
from receivers import SECRETS, TOKEN, Receivers  # noqa: E402
from scenario import HISTORIES, Site, columns_of, rows_of  # noqa: E402
from servers import Servers  # noqa: E402


def dump_sqlite(history):
    with closing(history.connect()) as connection:
        return "PRAGMA journal_mode = WAL;\n" + "\n".join(connection.iterdump()) + "\n"


def dump_postgresql(history):
    """Without the comments, session settings and psql commands, which vary with pg_dump's version."""
    command = [max(glob.glob("/usr/lib/postgresql/*/bin/pg_dump")), "--inserts", "--no-owner", history.url]
    text = subprocess.check_output(command, encoding="utf-8", env={"PGTZ": "UTC"})
    return re.sub(r"(?m)^(--.*|\\.*|SET .*;|SELECT pg_catalog\.set_config.*|)\n", "", text)


def record_history(site):
    history, engine = site.history, site.history.engine
    site.play(site.saved_steps())
    history.sql("update runs set host = 'host'")  # the only change to what the release wrote
    dump = dump_sqlite(history) if engine == "sqlite" else dump_postgresql(history)
    keys = json.dumps(site.redis_keys(), indent=1) + "\n"

    copy = site.lab.database(engine, dump)
    assert rows_of(copy, columns_of(copy)) == rows_of(history, columns_of(history)), "the dump does not load back"
    for private in (str(site.lab.folder), "127.0.0.1", f"'{socket.gethostname()}'", TOKEN, SECRETS["webhook"]):
        assert private not in dump + keys, f"the recording holds {private}"
    (site.release / f"history.{engine}.sql").write_text(dump)
    (site.release / f"redis.{engine}.json").write_text(keys)


def record_interface(site):
    lines = site.interface()
    config = (site.release / "every_setting.conf").read_text()
    for name, word in re.findall(r"(?m)^setting (?:\S+\.)?(\w+)(?: = (\S+))?$", "\n".join(lines)):
        wanted = f'{name} = "{word}"' if word else f"{name} = "
        assert re.search(rf"\b{wanted}", config), f"every_setting.conf lacks {wanted}"
    # A line that another one extends says nothing more.
    implied = {line.rpartition(separator)[0] for line in lines for separator in (": ", " = ")}
    implied |= {line.partition(": ")[0] for line in lines if ": " in line}
    (site.release / "interface.txt").write_text("".join(f"{line}\n" for line in sorted(lines - implied)))


def main(version):
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="odsrecon-record-"))
        os.chmod(folder, 0o1777)  # as root, PostgreSQL runs under its own account
        servers, receivers = Servers(folder), Receivers()
        stack.callback(servers.stop)
        stack.callback(receivers.close)

        def new_site(history):
            lab = Lab(servers, Path(tempfile.mkdtemp(dir=folder)))
            assert lab.call("--version").out == f"odsrecon {version}\n", f"ODSRECON is not release {version}"
            servers["redis"].cli("flushall")
            return Site(HERE / version, lab, servers["redis"], receivers, history)

        for history in HISTORIES:
            record_history(new_site(history))
        record_interface(new_site("sqlite"))


if __name__ == "__main__":
    main(*sys.argv[1:])
