"""A client of the console that keeps cookies and sends forms, as a browser does."""

import html
import re
from http.cookies import SimpleCookie
from urllib.parse import urlencode

from console import token


def form_of(page):
    """The address to which the last form of a page posts."""
    return html.unescape(re.findall(r'<form [^>]*action="([^"]*)"', page.text)[-1])


class Visitor:
    def __init__(self, console):
        self.console, self.cookies, self.form_token = console, {}, None

    def request(self, method, path, body=None, headers=None):
        cookies = {"Cookie": "; ".join(map("=".join, self.cookies.items()))} if self.cookies else {}
        reply = self.console.request(method, path, body, None, {**cookies, **(headers or {})})
        for header in reply.headers.get_all("Set-Cookie") or []:
            self.cookies.update({name: cookie.value for name, cookie in SimpleCookie(header).items()})
        return reply

    def get(self, path, headers=None):
        return self.request("GET", path, None, headers)

    def post(self, path, headers=None, **fields):
        fields = {name: value for name, value in {"form_token": self.form_token, **fields}.items() if value}
        return self.request("POST", path, urlencode(fields),
                            {"Content-Type": "application/x-www-form-urlencoded", **(headers or {})})

    def sign_in(self, user):
        assert self.post("/sign-in", token=token(user)).status == 303
        self.form_token = re.search(r'name="form_token" value="(\w+)"', self.get("/sign-in").text)[1]
        return self

    @property
    def is_signed_in(self):
        return {404: True, 401: False}[self.get("/api/v1/nothing").status]
