"""Stand-ins for Trino and HiveServer2, for the faults that a real cluster will not show on demand.

Each holds one table, t, and knows just enough SQL to list it and to stream it. `script` holds what to do in place of
answering the next requests for rows: a function of the right answer that returns another, or None to leave it.
"""

import base64
import json
import re
import socketserver
import struct
import sys
import threading
import traceback
from http.server import BaseHTTPRequestHandler

import thrift_wire as wire
from thrift_wire import BOOL, DOUBLE, I32, I64, LIST, STRING, STRUCT


class HangUp(Exception):
    pass


def hang_up(_):
    raise HangUp


class QuietServer(socketserver.ThreadingTCPServer):
    daemon_threads = True

    def handle_error(self, *_):
        if not isinstance(sys.exception(), (HangUp, OSError, struct.error)):
            traceback.print_exc()


class HttpHandler(BaseHTTPRequestHandler):
    protocol_version, disable_nagle_algorithm = "HTTP/1.1", True

    def do_GET(self):
        self.server.fake.headers.append(self.headers)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        answer = self.server.fake.answer_http(self.command, self.path, self.headers, body)
        status, reply, headers = answer if isinstance(answer, tuple) else (200, answer, {})
        reply = reply if isinstance(reply, bytes) else json.dumps(reply).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(reply), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(reply)

    do_POST = do_DELETE = do_GET

    def log_message(self, *_):
        pass


class FakeCluster:
    def __init__(self, columns, rows, handler, certificate):
        self.columns, self.rows = columns, rows
        self.statements, self.headers, self.script, self.cancelled = [], [], [], []
        self.login, self.stalling, self.stopping = None, threading.Event(), threading.Event()
        self.server = QuietServer(("127.0.0.1", 0), handler)
        self.server.fake, self.port = self, self.server.server_address[1]
        if certificate:
            self.server.socket = certificate.context().wrap_socket(self.server.socket, server_side=True)
        threading.Thread(target=self.server.serve_forever, args=(0.02,), daemon=True).start()

    def stop(self):
        self.stopping.set()
        self.server.shutdown()
        self.server.server_close()

    def stall(self, _):
        self.stalling.set()
        self.stopping.wait()
        raise HangUp

    def scripted(self, right):
        step = self.script.pop(0) if self.script else None
        return step(right) if step else right

    def refuses(self, headers):
        given = headers.get("Authorization", "")
        if given.startswith("Basic "):
            given = base64.b64decode(given.split()[1]).decode()
        return self.login not in (None, given)

    def select(self, statement):
        """All rows, whatever the filter: odsrecon matches keys again itself."""
        items = statement[len("SELECT "):statement.index(" FROM ")]
        if items.upper() == "COUNT(*)":
            return [[len(self.rows)]]
        while (flat := re.sub(r"\(([^()]*)\)", lambda inner: f" {inner[1].replace(',', ' ')} ", items)) != items:
            items = flat
        names = [re.search(r'["`](\w+)["`]', item)[1] for item in items.split(",")]
        return [[row[list(self.columns).index(name)] for name in names] for row in self.rows]


class FakeTrino(FakeCluster):
    PAGE_ROWS = 2

    def __init__(self, columns, rows, certificate=None):
        super().__init__(columns, rows, HttpHandler, certificate)
        self.url, self.version = f"trino://recon@127.0.0.1:{self.port}/hive/dw", "434"

    def result(self, statement):
        if statement == "SHOW SESSION":
            return [["hive.timestamp_precision", "MILLISECONDS"], ["other.timestamp_precision", "MILLISECONDS"]]
        if statement.startswith("SELECT version()"):
            return [[self.version, "hive", "dw", "recon_mapped"]]
        if "information_schema.schemata" in statement:
            return [["dw", 0]]
        if "information_schema.tables" in statement:
            return [["t"]] if self.columns else []
        if "information_schema.columns" in statement:
            return [[name, kind, "YES", None] for name, kind in self.columns.items()]
        return [] if statement.endswith("LIMIT 0") or statement.startswith("SET ") else self.select(statement)

    def answer_http(self, method, path, headers, body):
        if self.refuses(headers):
            return 401, b"Access Denied", {}
        if path == "/v1/info":
            return {"nodeVersion": {"version": self.version}}
        if float(self.version) < 351:
            return 400, b"User must be set", {}
        if method == "POST":
            self.statements.append(body.decode())
            return self.page(len(self.statements) - 1, -1, [])
        query, number = map(int, path.split("/")[-2:])
        if method == "DELETE":
            self.cancelled.append(self.statements[query])
            return 204, b"", {}
        page = self.page(query, number, self.result(self.statements[query]))
        return self.scripted(page) if 'FROM "t"' in self.statements[query] else page

    def page(self, query, number, rows):
        page = {"stats": {"state": "FINISHED"},
                "columns": [{"name": name, "type": kind} for name, kind in self.columns.items()]}
        if number * self.PAGE_ROWS < len(rows):
            # Behind a proxy, Trino names itself by an address that its clients cannot use.
            page["nextUri"] = f"inner://127.0.0.1:{self.port}/v1/statement/{query}/{number + 1}"
            page["data"] = rows[number * self.PAGE_ROWS:][:self.PAGE_ROWS]
        return page


class SaslHandler(socketserver.StreamRequestHandler):
    disable_nagle_algorithm = True

    def handle(self):
        fake = self.server.fake
        _, mechanism, _, login = (wire.decode(self.rfile, kind) for kind in (wire.BYTE, STRING) * 2)
        if mechanism != b"PLAIN" or fake.login not in (None, ":".join(login.decode().split("\0")[1:])):
            self.wfile.write(b"\3" + wire.framed(b"Error validating the login"))
            return
        self.wfile.write(b"\5" + wire.framed(b""))
        while True:
            self.wfile.write(wire.framed(fake.answer(wire.decode(self.rfile, STRING))))


def thrift_column(values):
    kinds = {bool: (1, BOOL), int: (5, I64), float: (6, DOUBLE), str: (7, STRING), bytes: (8, STRING)}
    kind = next((type(value) for value in values if value is not None), str)
    nulls = sum(1 << row for row, value in enumerate(values) if value is None)
    content = {1: (LIST, (kinds[kind][1], [kind() if value is None else value for value in values])),
               2: (STRING, nulls.to_bytes((nulls.bit_length() + 7) // 8, "little"))}
    return {kinds[kind][0]: (STRUCT, content)}


def thrift_status(code, message="", state=""):
    return {1: (STRUCT, {1: (I32, code), 3: (STRING, state), 5: (STRING, message)})}


class FakeHive(FakeCluster):
    """The script's functions take and return a reply's fields, or return a whole message as bytes."""

    BATCH_ROWS, RUNNING, FINISHED = 2, 1, 2
    DBMS_NAME, DBMS_VERSION = 17, 18
    TYPE_IDS = {"int": 3, "bigint": 4, "string": 7, "timestamp": 8, "decimal": 15}

    def __init__(self, columns, rows, certificate=None, http=False, product="Spark SQL"):
        super().__init__(columns, rows, HttpHandler if http else SaslHandler, certificate)
        self.url = f"hive://recon@127.0.0.1:{self.port}/dw?transport={'http' if http else 'binary'}"
        self.product, self.calls, self.unread, self.progress = product, [], {}, {2: (I32, self.FINISHED)}
        self.settings, self.restricted, self.comment_lines = {}, set(), []

    def setting(self, name, equals, value):
        if equals:
            self.settings[name] = value
        if "Hive" not in self.product:
            return [[name, self.settings.get(name, "<undefined>")]]
        return [[f"{name}={self.settings[name]}" if name in self.settings else f"{name} is undefined"]]

    def result(self, statement):
        if statement.startswith("SET "):
            return self.setting(*statement[len("SET "):].partition("="))
        if statement == "SELECT current_user()":
            return [["recon_mapped"]]
        if statement.startswith("SHOW"):
            names = ["t", "a_view"] if "TABLES" in statement else ["a_view"]
            return [[name] if "Hive" in self.product else ["dw", name, False] for name in names]
        if statement.startswith("DESCRIBE"):
            rows = [[name, kind, None] for name, kind in self.columns.items()] + [["# Partitions", "", ""]]
            return rows[:1] + [[line, None, None] for line in self.comment_lines] + rows[1:]
        return self.select(statement) if statement.startswith("SELECT") and "LIMIT 0" not in statement else []

    def answer_http(self, method, path, headers, body):
        if self.refuses(headers) or (method, path) != ("POST", "/cliservice"):
            return 401 if self.refuses(headers) else 404, b"", {}
        return self.answer(body)

    def answer(self, message):
        call, sequence, arguments = wire.read_message(message)
        self.calls.append(call)
        reply = getattr(self, f"on_{call}", lambda _: {})(arguments[1])
        if isinstance(reply, bytes):
            return reply
        return wire.message(wire.REPLY, call, sequence, {0: (STRUCT, {**thrift_status(0), **reply})})

    def reads_rows(self, request):
        return "FROM `t`" in self.statements[request[1][1]]

    def on_OpenSession(self, _):
        return {2: (I32, 5), 3: (STRUCT, {})}

    def on_GetInfo(self, request):
        return {2: (STRUCT, {1: (STRING, {self.DBMS_NAME: self.product, self.DBMS_VERSION: "3.5.1"}[request[2]])})}

    def on_ExecuteStatement(self, request):
        assert request[4], "statements must be asynchronous"
        self.statements.append(request[2].decode())
        if any(self.statements[-1].startswith(f"SET {name}=") for name in self.restricted):
            return thrift_status(3, "Cannot modify it at runtime", "42000")
        self.unread[len(self.statements) - 1] = self.result(self.statements[-1])
        return {2: (STRUCT, {1: (I32, len(self.statements) - 1)})}

    def on_GetOperationStatus(self, request):
        if not self.reads_rows(request):
            return {2: (I32, self.FINISHED)}
        if self.progress[2][1] == self.RUNNING:
            self.stalling.set()
        return self.progress

    def on_GetResultSetMetadata(self, _):
        def described(name, kind):
            entry = {1: (STRUCT, {1: (I32, self.TYPE_IDS[kind.split("(")[0]])})}
            return {1: (STRING, name), 2: (STRUCT, {1: (LIST, (STRUCT, [entry]))})}

        return {2: (STRUCT, {1: (LIST, (STRUCT, [described(*column) for column in self.columns.items()]))})}

    def on_FetchResults(self, request):
        unread = self.unread[request[1][1]]
        batch, unread[:] = unread[:self.BATCH_ROWS], unread[self.BATCH_ROWS:]
        reply = {2: (BOOL, False), 3: (STRUCT, {3: (LIST, (STRUCT, [thrift_column(c) for c in zip(*batch)]))})}
        return self.scripted(reply) if self.reads_rows(request) else reply

    def on_CancelOperation(self, request):
        self.cancelled.append(self.statements[request[1][1]])
        return {}
