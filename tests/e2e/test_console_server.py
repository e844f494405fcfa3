"""`odsrecon serve` as a process: starting, limits, TLS, reloading, outages, ticks and stopping."""

import http.client
import os
import resource
import select
import shutil
import signal as signals
import socket
import sqlite3
import ssl
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path

import pytest

from console import Reply, console_section, token
from lab import DAY
from receivers import Certificate
from servers import PostgreSQL, Redis, wait_until
from shop import Blocker, signal

ORDERS = '{ name = "orders"; }'


def gate(console, table="orders", **options):
    return console.get("/api/v1/gate", table=table, date=DAY, **options)


def connect(console):
    return socket.create_connection(("127.0.0.1", console.port), timeout=120)


def read_reply(connection):
    response = http.client.HTTPResponse(connection)
    response.begin()
    return Reply(response)


def send(console, text):
    with connect(console) as connection:
        connection.sendall(text.encode())
        return read_reply(connection)


def waiting_gate():
    return (f"GET /api/v1/gate?table=orders&date={DAY}&wait=30m HTTP/1.1\r\nHost: x\r\n"
            f"Authorization: Bearer {token('viewer')}\r\n\r\n").encode()


def sign_in_cookie(console, headers=None):
    return console.request("POST", "/sign-in", f"token={token('viewer')}", None, headers).headers["Set-Cookie"]


def wait_for_log(console, text, times=1):
    wait_until(lambda: console.log.read_text().count(text) >= times, text)


def replace(path, text):
    Path(f"{path}.new").write_text(text)
    os.replace(f"{path}.new", path)


def users(*pairs):
    return "users = (" + ", ".join(f'{{ name = "{name}"; token = "{secret}"; }}' for name, secret in pairs) + ");"


def test_mistakes_stop_serve_alone_and_validate_reports_them(shop, lab):
    shop.create("orders")
    good = users(("ann", "a" * 16))
    for section, messages in [
        ('users = (); tls_cert = "a.crt"; tls_proxies = "proxy";',
         ["there is no user", "both tls_cert and tls_key", "write an address"]),
        (users(("ann", "fifteen-letters"), ("bob", "b" * 16 + " "), ("cy", "c" * 16), ("cy", "c" * 16)),
         ["it has 15 characters, and needs at least 16", "no space at either end", "two users are named cy",
          "the token of an earlier one"]),
        (good + 'listen = "0.0.0.0:8470";', ["needs TLS"]),
        (good + 'tls_cert = "odsrecon.conf"; tls_key = "odsrecon.conf";', ["not a certificate and its key"]),
    ]:
        shop.configure(ORDERS, top=f"console = {{ {section} }};")
        for outcome in (lab.call("serve"), lab.call("validate")):
            said = outcome.out + outcome.err
            assert outcome.code == 2 and all(message in said for message in messages), outcome
            assert "fifteen-letters" not in said
    shop.configure(ORDERS, top='console = { lisen = 1; users = ( { name = "ann"; token = "short"; }, { } ); };')
    assert ("orders", DAY) in shop.tick()
    assert shop.gate("orders").code == 0

    shop.configure(ORDERS)
    assert "there is no user" in lab.call("serve").err
    shop.configure(ORDERS, top="console = { %s };" % users(("ann", "${NOT_SET}")))
    assert "NOT_SET is not set" in lab.call("serve").err
    outcome = lab.call("validate")
    assert outcome.code == 0 and "the token of ann was not checked" in outcome.out, outcome


def test_listening(shop, lab, console):
    shop.configure(ORDERS, source_settings='password = "${NOT_SET}";')
    console.start()
    assert console.get("/healthz", user=None).json == {"status": "ok"}
    assert not lab.history_path.exists()
    for listen, message in [(f"localhost:{console.port}", "the port is in use"), ("[::]:0", "needs TLS"),
                            ("127.0.0.1:65536", "--listen: "), ("::1:80", "is not an address")]:
        outcome = lab.call("serve", "--listen", listen)
        assert outcome.code == 2 and message in outcome.err, outcome


def test_limits_of_a_request(shop, console):
    shop.configure(ORDERS)
    console.start()
    big = b"x" * ((64 << 10) + 1)
    for reply, status, message in [
        (console.request("POST", "/api/v1/acks", big), 413, "body is 64 KB"),
        (console.request("POST", "/api/v1/acks", big * 100, user=None), 413, "body is 64 KB"),
        (console.request("POST", "/api/v1/acks", iter([big[:40000]] * 2)), 413, "body is 64 KB"),
        (send(console, "POST / HTTP/1.1\r\nHost: x\r\nContent-Length: 9999999999\r\n\r\n"), 413, "body is 64 KB"),
        (console.request("POST", "/api/v1/nothing", big[1:]), 404, "nothing"),
        (console.get("/healthz?" + "x" * 8192), 414, "8 KB"),
        (console.get("/healthz", headers={"X-Large": "x" * (16 << 10)}), 431, "16 KB"),
        (console.get("/healthz?table=100%"), 400, "two hex digits"),
        (console.get("/healthz?table=a%00b"), 400, "%00"),
        (console.get("/healthz?%ff=1"), 400, "query is not UTF-8"),
        (console.get("/tables/%c0%af"), 400, "path is not UTF-8"),
    ]:
        assert reply.status == status and message in reply.json["error"], reply
    assert console.get("/healthz?" + "a&" * 500 + "b=%E8%AE%A2+1").status == 200
    assert send(console, f"POST / HTTP/1.1\r\nHost: x\r\nContent-Length: {token('viewer')}\r\n\r\n").status == 400
    assert token("viewer") not in console.log.read_text()

    with closing(http.client.HTTPConnection("127.0.0.1", console.port)) as connection:
        replies = []
        for method in ("HEAD", "GET"):
            connection.request(method, "/healthz")
            replies.append(Reply(connection.getresponse()))
    assert (replies[0].text, replies[0].headers["Content-Length"]) == ("", str(len(replies[1].text)))


def test_a_large_reply_goes_through_a_file(shop, lab, console):
    shop.configure(", ".join(f'{{ name = "t{number}"; owner = "{"o" * 4000}"; }}' for number in range(300)),
                   top='spill_dir = "spill";')
    (lab.folder / "spill").write_text("not a folder")
    console.start()
    reply = console.get("/api/v1/tables")
    assert reply.status == 503 and "spill_dir" in reply.json["error"], reply
    (lab.folder / "spill").unlink()
    assert len(console.get("/api/v1/tables").json["tables"]) == 300
    assert not list((lab.folder / "spill").iterdir())


def test_connections_are_limited_and_waits_end_with_the_client_or_the_server(shop, console, redis):
    shop.configure(ORDERS, redis=redis)
    console.start(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (64, 184)))
    assert "allows 12 connections" in console.log.read_text()
    with ExitStack() as stack:
        def wait_at_gate():
            connection = stack.enter_context(connect(console))
            connection.sendall(waiting_gate())
            return connection

        idle = stack.enter_context(connect(console))
        gates = [wait_at_gate() for _ in range(11)]
        # More gates wait than there are sessions, and an idle connection gives way.
        wait_until(lambda: gate(console).status == 425 and select.select([idle], [], [], 0)[0], "room")

        def is_full():
            gates.append(wait_at_gate())
            reply = console.get("/healthz")
            return reply.status == 503 and "limit of 12 connections" in reply.json["error"]

        wait_until(is_full, "a refusal")
        gates.pop(0).close()
        wait_until(lambda: console.get("/healthz").status == 200, "the wait to end")
        console.stop()
        reply = read_reply(gates[0])
        assert reply.status == 503 and "stopping" in reply.text, reply


def test_tls_and_its_renewal(shop, lab, console):
    first, second = (Certificate(lab.folder, f"IP:127.0.0.1,DNS:{name}") for name in ("first", "second"))
    shutil.copy(first.path, lab.folder / "tls.crt")
    shutil.copy(first.key, lab.folder / "tls.key")
    shop.configure(ORDERS)
    console.trusted = first.path
    console.start(settings='tls_cert = "tls.crt"; tls_key = "tls.key";')
    assert "; Secure" in sign_in_cookie(console)
    assert console.request("POST", "/api/v1/acks", b"x" * 1000000).status == 413

    shutil.copy(second.path, lab.folder / "tls.crt")
    wait_for_log(console, "the old certificate is kept")
    assert console.get("/healthz").status == 200
    shutil.copy(second.key, lab.folder / "tls.key")
    wait_for_log(console, "reloaded tls.crt")
    console.trusted = second.path

    def is_renewed():
        try:
            return console.get("/healthz").status == 200
        except ssl.SSLCertVerificationError:
            return False

    wait_until(is_renewed, "the new certificate")
    console.trusted = None
    with pytest.raises((ConnectionError, http.client.HTTPException)):
        console.get("/healthz")


def test_a_declared_proxy_is_believed(shop, console):
    shop.configure(ORDERS)
    console.start(settings='tls_proxies = "127.0.0.1";')
    assert "; Secure" in sign_in_cookie(console, {"X-Forwarded-For": "192.0.2.1, 192.0.2.7"})
    for hop in ("192.0.2.8:50123", "[2001:db8::1]:443", "2001:db8::2:443", "unknown"):
        sign_in_cookie(console, {"X-Forwarded-For": f"192.0.2.1, {hop}"})
    assert [line.split()[-1] for line in console.log.read_text().splitlines() if "signed in" in line] == \
        ["192.0.2.7", "192.0.2.8", "2001:db8::1", "2001:db8::2:443", "127.0.0.1"]
    assert console.get("/", headers={"X-Forwarded-Proto": "http"}).status == 403


def test_a_changed_config_is_picked_up_and_a_wrong_one_is_not(shop, lab, console):
    shop.create("orders", "items")
    (lab.folder / "more").mkdir()
    secret, included = lab.folder / "token", lab.folder / "more/items.conf"
    secret.write_text(token("ann"))
    shop.configure(ORDERS + '\n@include "more/*.conf"\n', top="console = { %s };" % users(("ann", "${file:token}")))
    shop.tick()
    console.start()
    assert (gate(console, user="ann").status, gate(console, "items", user="ann").status) == (200, 404)

    replace(included, '{ name = "items"; }')
    wait_until(lambda: gate(console, "items", user="ann").status == 425, "the new table")
    replace(secret, token("bob"))
    wait_for_log(console, "reloaded", 2)
    assert (gate(console, user="ann").status, gate(console, user="bob").status) == (401, 200)
    replace(included, '{ name = "items"; level = "L9"; }')
    wait_until(lambda: gate(console, "items", user="bob").status == 503, "the broken entry")

    def has_banner():
        return "still uses the earlier one" in console.get("/nothing", "bob", {"Accept": "text/html"}).text

    sound = lab.config_path.read_text()
    assert not has_banner()
    replace(lab.config_path, sound + "oops")
    wait_until(has_banner, "the banner")
    console.process.send_signal(signals.SIGHUP)
    assert gate(console, user="bob").status == 200
    assert "earlier one" not in console.get("/sign-in", user=None).text

    # Ticks would use this one, so the old history no longer tells the truth.
    replace(lab.config_path, sound.replace("history.db", "other.db").replace("${file:token}", "short"))
    wait_until(lambda: gate(console, user="bob").status == 503, "the gate to shut")
    replace(lab.config_path, "worse")
    wait_for_log(console, "the old one is kept", 3)
    assert gate(console, user="bob").status == 503
    replace(lab.config_path, sound)
    wait_for_log(console, "reloaded", 4)
    assert gate(console, user="bob").status == 200 and not has_banner()
    assert console.log.read_text().count("the old one is kept") == 3
    console.process.send_signal(signals.SIGHUP)
    wait_for_log(console, "reloaded", 5)


@pytest.mark.threaded
def test_requests_during_reloads(shop, console, redis):
    shop.configure(ORDERS, redis=redis)
    console.start()

    def ask(number):
        statuses = set()
        while console.log.read_text().count("reloaded") < 20:
            statuses.add(gate(console, **({"wait": "20ms"} if number % 2 else {})).status)
            statuses.add(console.get("/").status)
            console.process.send_signal(signals.SIGHUP)
        return statuses

    with ThreadPoolExecutor(12) as threads:
        assert set().union(*threads.map(ask, range(12))) == {200, 425}


def test_it_outlives_the_history_and_redis(shop, lab, console, servers):
    with ExitStack() as stack:
        history, redis = PostgreSQL(servers.folder), Redis(servers.folder)
        stack.callback(history.stop)
        stack.callback(redis.stop)
        lab.history = history.database().url
        shop.create("orders")
        shop.configure(ORDERS, redis=redis)
        signal(redis, "orders")
        shop.tick()
        redis.cli("save")
        history.stop()
        console.start()
        assert gate(console).status == 503
        history.start()
        assert gate(console).status == 200
        for server in (history, redis):
            server.stop()
            assert (gate(console).status, console.get("/healthz").status) == (503, 200)
            server.start()
            assert gate(console).status == 200
    assert console.log.read_text().count("the history answers again") >= 1


def test_a_replaced_sqlite_history_is_noticed(shop, lab, console):
    shop.create("orders")
    shop.configure(ORDERS)
    shop.tick()
    console.start()
    assert gate(console).status == 200
    with closing(sqlite3.connect(lab.history_path)) as history:
        assert history.execute("pragma wal_checkpoint(truncate)").fetchone()[0] == 0  # no reader is left
    backup = lab.history_path.read_bytes()
    for content, status in ((b"not a database" * 100, 503), (b"", 425), (backup, 200)):
        for path in lab.folder.glob("history.db*"):
            path.unlink()
        lab.history_path.write_bytes(content)
        assert gate(console).status == status


def children(process):
    return [int(child) for child in Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()]


def sockets(process_id):
    names = {os.path.realpath(path).rpartition("/")[2] for path in Path(f"/proc/{process_id}/fd").iterdir()}
    return {name for name in names if name.startswith("socket:")}


def test_a_tick_is_a_child_that_stops_with_it(pg_shop, lab, console):
    pg_shop.create("orders")
    pg_shop.configure(ORDERS, top=console_section())
    shutil.copy(lab.config_path, lab.folder / "other.conf")
    with ExitStack() as stack:
        blocker = Blocker(pg_shop.source, "orders")
        stack.callback(blocker.release)
        console.start("--tick", "-c", "other.conf", "--jobs", "3", env={"ODSRECON_CONFIG": "absent.conf"})
        wait_until(blocker.has_a_reader_waiting, "the first tick")
        tick = children(console.process)[0]
        assert Path(f"/proc/{tick}/cmdline").read_text().endswith("\0tick\0--config\0other.conf\0--jobs\x003\0")
        assert sockets(console.process.pid) and not sockets(tick) & sockets(console.process.pid)
        console.stop()
    assert not Path(f"/proc/{tick}").exists() and "interrupted" in console.log.read_text()


def test_it_ticks_each_minute_and_cuts_a_client_that_trickles(shop, console):
    """Both take time, so they share it."""
    shop.create("orders")
    shop.configure('{ name = "orders"; at = "01:01"; }')
    console.start("--tick", now="2026-12-25T01:00:57Z")
    with connect(console) as idle, connect(console) as slow:
        slow.sendall(b"GET /healthz HTTP/1.1\r\nX-Slow: ")

        def is_cut():
            try:
                slow.sendall(b"x")
            except ConnectionError:
                return True

        wait_until(is_cut, "the deadline of a request")
        assert idle.recv(1) == b""
    assert gate(console, wait="2m").status == 200
    wait_until(lambda: not children(console.process), "the ticks to be reaped")
