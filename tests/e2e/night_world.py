"""Two hosts, their Redis, databases and channels, with every part that a night can break."""

import json
import os
import socket
import socketserver
import sqlite3
import threading
from contextlib import closing, suppress

from fork_client import ForkServer
from night_model import Check, spoiled
from receivers import Reply

FORK_SERVER = os.environ.get("FORK_SERVER")
TABLES = {
    "core": 'level = "L3"; deadline = "04:00"; max_age = "3d";',
    "plain": 'level = "L2"; deadline = "04:00"; revisit = "1d"; updated_column = "up";',
    "counted": 'level = "L1"; deadline = "04:00"; baseline = "signal";',
    "cdc": 'level = "L3"; signal = false; at = "02:00";',
}
CHANNELS = {"team": "", "pager": 'severity = "critical";', "extra": ""}
ROWS_PER_LOAD = 10  # more than any fault takes away, so a count tells which load it was made of


def redis_call(port, *words):
    with socket.create_connection(("127.0.0.1", port)) as connection, connection.makefile("rb") as reply:
        connection.sendall(f"*{len(words)}\r\n".encode() + b"".join(
            b"$%d\r\n%s\r\n" % (len(word.encode()), word.encode()) for word in words))
        head = reply.readline()
        assert not head.startswith(b"-"), head
        return reply.readline().decode() if head.startswith(b"$") and head != b"$-1\r\n" else None


class RedisLink(socketserver.ThreadingTCPServer):
    """One host's way to Redis. It can be cut, and runs `interruption` before request number `countdown`."""
    daemon_threads = True

    class Relay(socketserver.BaseRequestHandler):
        def handle(self):
            link = self.server
            with suppress(OSError), socket.create_connection(("127.0.0.1", link.redis_port)) as redis:
                for side in redis, self.request:
                    side.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                threading.Thread(target=self.answer, args=(redis,), daemon=True).start()
                while request := self.request.recv(65536):
                    link.countdown -= 1
                    if link.countdown == 0:
                        with link.starting:
                            link.interruption()
                    if link.cut:
                        break
                    redis.sendall(request)
                redis.shutdown(socket.SHUT_RDWR)

        def answer(self, redis):
            with suppress(OSError):
                while reply := redis.recv(65536):
                    self.request.sendall(reply)

    def __init__(self, redis_port):
        super().__init__(("127.0.0.1", 0), self.Relay)
        self.redis_port, self.cut, self.countdown, self.interruption = redis_port, False, 0, None
        self.starting = threading.Lock()  # held until the process that an interruption may kill is known
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()


class Host:
    def __init__(self, world, name, channels):
        self.world, self.name, self.link = world, name, RedisLink(world.redis_port)
        folder = world.lab.folder
        self.config, self.target = folder / f"{name}.conf", folder / f"{name}-target.db"
        self.reach_target(True)
        self.env = {"ODSRECON_CONFIG": str(self.config), "ODSRECON_HOST": name}
        self.forks = FORK_SERVER and ForkServer(FORK_SERVER, folder / name, {**world.lab.env, **self.env})
        hooks = ", ".join(world.hooks[each].channel(each, CHANNELS[each]) for each in channels)
        tables = ", ".join(f'{{ name = "{table}"; {TABLES[table]} }}' for table in world.tables)
        self.config.write_text(f"""history = "{world.history.url}"; state_dir = "{folder / name}";
            signals = {{ url = "redis://127.0.0.1:{self.link.server_address[1]}"; }};
            connections = {{ src = {{ url = "sqlite:{world.source}"; }}; dst = {{ url = "sqlite:{self.target}"; }}; }};
            defaults = {{ source = "src"; target = "dst"; partition = "dt"; allow_empty = true; unusual_size = 0;
                          thresholds = {{ rows = {{ warning = "1"; critical = "5"; }}; }}; }};
            tables = ( {tables} ); channels = ( {hooks} );""")

    def reach_target(self, reachable):
        self.target.unlink(missing_ok=True)
        if reachable:
            os.symlink(self.world.target, self.target)

    def start(self, *words, now):
        time = f"{now:%Y-%m-%dT%H:%M:%SZ}"
        if self.forks:
            return self.forks.start(time, words)
        return self.world.lab.start(*words, env={**self.env, "ODSRECON_NOW": time})

    def close(self):
        self.link.shutdown()
        self.link.server_close()
        if self.forks:
            self.forks.close()


class World:
    def __init__(self, lab, receivers, redis, history, tables):
        self.lab, self.redis_port, self.history, self.tables = lab, redis.port, history, tables
        self.source, self.target = lab.folder / "source.db", lab.folder / "target.db"
        self.hooks = {name: receivers.http("anything") for name in CHANNELS}
        self.hosts = [Host(self, "a", ["team", "pager"]), Host(self, "b", CHANNELS)]
        self.last_check, self.renamed = 0, set()
        for path in self.source, self.target:
            self.sql(path, "".join(f"create table {table} (id int, dt text, v int, up timestamp, primary key (dt, id));"
                                   for table in tables))

    def close(self):
        for host in self.hosts:
            host.close()

    @staticmethod
    def sql(path, statements):
        with closing(sqlite3.connect(path, timeout=60)) as database:
            database.executescript(f"pragma synchronous = off; begin; {statements}; commit")

    def write(self, table, day, rows, faults):
        """Loads the partition on both sides, and spoils the target's."""
        def load(partition):
            return f"""delete from {table} where {partition};
                with recursive n(i) as (select 1 union all select i + 1 from n where i < {rows})
                insert into {table} select i, '{day}', i, '{day} 00:00:01' from n;"""
        partition = f"{'day' if table in self.renamed else 'dt'} = '{day}'"
        self.sql(self.source, load(f"dt = '{day}'"))
        self.sql(self.target, f"""{load(partition)}
            delete from {table} where {partition} and id in ({', '.join(map(str, spoiled(faults, 1)))});
            update {table} set id = -10 where {partition} and id = 10 and {'swapped' in faults};
            update {table} set v = 0 where {partition} and id = 20 and {'changed' in faults}""")

    def break_table(self, table, broken):
        """While it lasts, the table's checks fail with an error of its own."""
        if broken != (table in self.renamed):
            self.sql(self.target, f"alter table {table} rename column " + ("dt to day" if broken else "day to dt"))
            self.renamed ^= {table}

    def break_channel(self, name, broken):
        self.hooks[name].always = Reply(503, "") if broken else None

    def redis(self, *words):
        return redis_call(self.redis_port, *words)

    def new_verdicts(self, day):
        """(table, the target's count, Check) for each verdict on that day since the last call."""
        lines = self.history.sql(f"""select id, table_id, partition_id, target_rows, status, severity, level, sampled,
            method from checks where id > {self.last_check} and status in ('match', 'differ') order by id""")
        for self.last_check, table, partition, count, status, severity, level, sampled, method in lines:
            if partition == day:
                keys = self.history.sql(f"select row_key from differences where check_id = {self.last_check}"
                                        ) if sampled < 1 else []
                listed = {abs(int(json.loads(key)["id"])) for key, in keys}
                yield table, count, Check(status, severity, int(level[1]), sampled == 1, method != "signal", listed)
