"""Sessions, idle ones too, are limited for each server, however many connections lead to it."""

import selectors
import socket
import threading

import pytest

pytestmark = pytest.mark.threaded

SHARDS = 12


class CountingRelay:
    """Passes connections on to a port, and keeps the most that were open at once."""

    def __init__(self, port):
        self.target, self.peak, self.stopping = port, 0, False
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.port = self.listener.getsockname()[1]
        self.selector = selectors.DefaultSelector()
        self.selector.register(self.listener, selectors.EVENT_READ)
        self.thread = threading.Thread(target=self.serve)
        self.thread.start()

    def serve(self):
        while not self.stopping:
            ready = [key for key, _ in self.selector.select(0.05)]
            if ready and all(key.fileobj is self.listener for key in ready):  # so that earlier closes count first
                self.accept()
            for key in ready:
                if key.data and key.fileobj.fileno() >= 0:
                    self.pass_on(key.fileobj, key.data)

    def accept(self):
        client, server = self.listener.accept()[0], socket.create_connection(("127.0.0.1", self.target))
        for one, other in (client, server), (server, client):
            one.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            self.selector.register(one, selectors.EVENT_READ, other)
        self.peak = max(self.peak, len(self.selector.get_map()) // 2)

    def pass_on(self, sender, receiver):
        try:
            if data := sender.recv(65536):
                return receiver.sendall(data)
        except ConnectionError:
            pass
        for end in sender, receiver:
            self.selector.unregister(end)
            end.close()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stopping = True
        self.thread.join()
        self.listener.close()


def numbers(first, last):
    return "create table t (id int primary key); insert into t values " + ", ".join(
        f"({row})" for row in range(first, last + 1))


@pytest.mark.parametrize("engine", ["postgresql", "mysql"])
@pytest.mark.parametrize("settings, most", [("", 8), ("max_connections = 1;", 2)], ids=["default", "one each"])
def test_shards_and_their_target_share_their_servers_sessions(lab, engine, settings, most):
    shards = [lab.database(engine, numbers(10 * shard + 1, 10 * shard + 10)) for shard in range(SHARDS)]
    target = lab.database(engine, numbers(2, 10 * SHARDS))
    driver = target.odbc.split(";")[0].removeprefix("odbc:")
    with CountingRelay(target.server.port) as relay:
        (lab.folder / ".odbc.ini").write_text(f"[shop]\n{driver}\nServername=127.0.0.1\nServer=127.0.0.1\n"
                                              f"Port={relay.port}\n")
        lab.env["ODBCINI"] = str(lab.folder / ".odbc.ini")

        def connection(name, database, spelling):
            url = [database.url, database.url.replace("127.0.0.1", "LocalHost"), database.odbc,
                   "odbc:DSN=shop;" + database.odbc.split(";", 3)[3]][spelling]
            url = url.replace(str(target.server.port), str(relay.port))
            return f'{name} = {{ url = "{url}"; {settings} }};'
        connections = [connection(f"shard_{i}", shard, i % 4) for i, shard in enumerate(shards)]
        lab.config_path.write_text(f"""history = "{lab.history}"; jobs = 16;
            connections = {{ {" ".join(connections)} {connection("dst", target, 0)} }};
            defaults = {{ source = ["shard_*"]; target = "dst"; shards = {SHARDS}; }};
            tables = ( {{ name = "t"; level = "L3"; }}, {{ id = "counted"; name = "t"; level = "L1"; }} );""")
        assert lab.call("validate").code == 0
        tables = lab.run().json["tables"]
    assert [(table["error"], table["rows"]["source"], table["rows"]["target"]) for table in tables] == [
        (None, 10 * SHARDS, 10 * SHARDS - 1)] * 2
    assert 2 <= relay.peak <= most


def test_snapshots_on_both_sides_of_one_server_need_only_a_session_each(lab):
    tables = "".join(f"create table {name} as select i id from generate_series(1, 3000) i;" for name in "abc")
    source, target = (lab.database("postgresql", tables + "analyze") for _ in "ab")
    with CountingRelay(source.server.port) as relay:
        urls = [side.url.replace(str(source.server.port), str(relay.port)) for side in (source, target)]
        outcome = lab.diff(*urls, "--key", "id", "--slice-rows", 500, "--source-max-connections", 1,
                           "--target-max-connections", 1, "--verbose")
    assert [table["status"] for table in outcome.json["tables"]] == ["match"] * 3 and "ctid" in outcome.err
    assert relay.peak == 2
