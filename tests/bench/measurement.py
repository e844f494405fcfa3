"""Wall time, CPU and memory of commands."""

import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path
from typing import NamedTuple


class Figures(NamedTuple):
    wall: float
    database_cpu: float
    client_cpu: float
    peak_mb: float
    first_server_cpu: float


def tree_cpu(pid):
    """Seconds used by a process and all its children, living or not."""
    try:
        ticks = sum(map(int, Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:15]))
        children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    except (FileNotFoundError, ProcessLookupError):
        return 0
    return ticks / os.sysconf("SC_CLK_TCK") + sum(map(tree_cpu, children))


def measure(servers, commands, check=None):
    """Run the commands at once. `check` gets the first one's output; without it, all must succeed."""
    def database_cpu():
        return [tree_cpu(server.process.pid) for server in servers]

    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors, \
            tempfile.TemporaryDirectory() as folder:
        before, started = database_cpu(), time.monotonic()
        # A child's peak memory starts from its parent's, so a small parent stands between.
        processes = [subprocess.Popen(["/usr/bin/time", "-qo", f"{folder}/{number}", "-f", "%U %S %M", *command],
                                      stdout=output if check else subprocess.DEVNULL, stderr=errors)
                     for number, command in enumerate(commands)]
        codes = [process.wait() for process in processes]
        wall = time.monotonic() - started
        time.sleep(0.2)  # for the server to reap its backends
        usage = [list(map(float, path.read_text().split())) for path in Path(folder).iterdir()]
        output.seek(0)
        errors.seek(0)
        assert check(output.read().decode()) if check else not any(codes), (commands, errors.read())
    spent = [now - then for now, then in zip(database_cpu(), before)]
    return Figures(wall, sum(spent), sum(user + system for user, system, _ in usage),
                   sum(peak for _, _, peak in usage) / 1024, spent[0] if servers else 0)


def in_turns(servers, contenders, rounds):
    """Medians by name, of {name: (commands, check)}. Taking turns spreads any drift over them all."""
    runs = {name: [] for name in contenders}
    for _ in range(rounds):
        for name, (commands, check) in contenders.items():
            runs[name].append(measure(servers, commands, check))
    return {name: Figures(*map(statistics.median, zip(*figures))) for name, figures in runs.items()}
