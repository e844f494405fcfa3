"""A running `odsrecon serve`, and a client for it."""

import http.client
import json
import ssl
import subprocess
from urllib.parse import urlencode

import pytest

from lab import PROGRAM, Outcome
from servers import free_port, wait_until
from shop import NIGHT

# A name that ends in _rows has row_values.
USERS = [role + rows for role in ("viewer", "scheduler", "operator") for rows in ("", "_rows")]


def token(user):
    return f"{user}-0123456789abcdef0123456789abcdef"


def console_section(settings="", users=USERS):
    entries = ", ".join(f'{{ name = "{user}"; role = "{user.removesuffix("_rows")}"; token = "{token(user)}"; '
                        f'row_values = {json.dumps(user.endswith("_rows"))}; }}' for user in users)
    return f"console = {{ {settings} users = ( {entries} ); }};\n"


class Reply:
    def __init__(self, response):
        self.status, self.headers, self.text = response.status, response.headers, response.read().decode()

    def __repr__(self):
        return f"{self.status}\n{self.text[-3000:]}"

    @property
    def json(self):
        return json.loads(self.text)


class Console:
    def __init__(self, lab):
        self.lab, self.port, self.process = lab, free_port(), None
        self.url = f"http://127.0.0.1:{self.port}"
        self.log = lab.folder / "serve.log"
        self.trusted = None  # the path of a certificate, to speak HTTPS

    def start(self, *arguments, settings="", now=NIGHT, env=None, **options):
        """Adds a `console` section to the lab's config, unless that has one."""
        if "console = " not in self.lab.config_path.read_text():
            self.lab.add_to_config(console_section(settings))
        with self.log.open("w") as log:
            self.process = subprocess.Popen([PROGRAM, "serve", "--listen", f"127.0.0.1:{self.port}", *arguments],
                                            env={**self.lab.env, "ODSRECON_NOW": now, **(env or {})},
                                            cwd=self.lab.folder, stdin=subprocess.DEVNULL, stdout=log, stderr=log,
                                            **options)
        wait_until(self.is_up, "the console")
        return self

    def is_up(self):
        assert self.process.poll() is None, self.log.read_text()
        try:
            return self.request("GET", "/healthz", user=None).status == 200
        except ConnectionError:
            return False

    def stop(self):
        """Fails if it crashed or leaked."""
        process, self.process = self.process, None
        if process:
            process.terminate()
            outcome = Outcome(process.wait(timeout=60), "", self.log.read_text())
            assert outcome.code == 0, outcome

    def connect(self):
        if self.trusted:
            return http.client.HTTPSConnection("127.0.0.1", self.port, timeout=120,
                                               context=ssl.create_default_context(cafile=self.trusted))
        return http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)

    def request(self, method, path, body=None, user="operator_rows", headers=None):
        connection = self.connect()
        try:
            credentials = {"Authorization": f"Bearer {token(user)}"} if user else {}
            connection.request(method, path, body, {**credentials, **(headers or {})})
            return Reply(connection.getresponse())
        finally:
            connection.close()

    def get(self, path, user="operator_rows", headers=None, **query):
        return self.request("GET", path + ("?" + urlencode(query, doseq=True) if query else ""), None, user, headers)

    def post(self, path, members, user="operator_rows"):
        return self.request("POST", path, json.dumps(members), user, {"Content-Type": "application/json"})


@pytest.fixture
def console(lab):
    """Not yet started."""
    served = Console(lab)
    yield served
    served.stop()
