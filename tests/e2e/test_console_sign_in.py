"""Tokens, signing in and out, and the headers of every reply."""

import re
from urllib.parse import quote

import pytest

from console import token
from servers import wait_until
from visitor import Visitor, form_of

HTML = {"Accept": "text/html"}
ELSEWHERE = ["//evil.example", "/\\evil.example", "https://evil.example/", "/\t/evil.example", "/./\\evil.example",
             "/..//evil.example", "/%2e%2e/x", "/%2f/evil.example", "javascript:alert(1)", "/a\r\nSet-Cookie: x=1", ""]


@pytest.fixture
def served(shop, console):
    shop.configure('{ name = "orders"; }')
    return console


def bearer(console, text, scheme="Bearer"):
    return console.get("/api/v1/nothing", user=None, headers={"Authorization": f"{scheme} {text}"})


def test_a_link_survives_signing_in_and_signing_out_ends_the_session(served):
    served.start(settings='url = "http://recon.example/recon";')
    link = "/recon/tables/a%2Fb%20%E8%A1%A8/partitions/2026-12-24?check=7&q=a%26b"
    visitor = Visitor(served)
    asked = visitor.get(link, HTML)
    assert asked.status == 303 and asked.headers["Location"].startswith("/recon/sign-in?")
    mistyped = visitor.post(form_of(visitor.get(asked.headers["Location"])), token="a-mistyped-token")
    assert mistyped.status == 401 and "not valid" in mistyped.text and "a-mistyped-token" not in mistyped.text
    assert not visitor.cookies

    reply = visitor.post(form_of(mistyped), {"Origin": "http://recon.example"}, token=f" {token('viewer')}\n")
    assert (reply.status, reply.headers["Location"]) == (303, link)
    assert re.fullmatch(r"odsrecon_session=[0-9a-f]{64}; Path=/recon; Max-Age=43200; HttpOnly; SameSite=Lax",
                        reply.headers["Set-Cookie"])
    assert visitor.is_signed_in
    assert visitor.get(asked.headers["Location"]).headers["Location"] == link
    assert visitor.get("/sign-in?next=/other-service/").headers["Location"] == "/recon/"

    earlier = Visitor(served)
    earlier.cookies = dict(visitor.cookies)
    visitor.sign_in("operator")
    assert not earlier.is_signed_in
    earlier.cookies = dict(visitor.cookies)
    assert visitor.get("/sign-out").status == 404 and visitor.is_signed_in
    assert "Max-Age=0" in visitor.post("/sign-out").headers["Set-Cookie"]
    assert not earlier.is_signed_in
    log = served.log.read_text()
    assert "viewer signed in from 127.0.0.1" in log and "operator signed out" in log
    assert "0123456789abcdef" not in log and "a-mistyped-token" not in log


def test_no_other_site_is_redirected_to_or_can_post(served):
    served.start()
    visitor = Visitor(served)
    for address in ELSEWHERE:
        reply = visitor.post("/sign-in?next=" + quote(address), token=token("viewer"))
        assert (reply.status, reply.headers["Location"]) == (303, "/"), address
    assert Visitor(served).get("///evil.example/", HTML).headers["Location"] == "/sign-in?next=/evil.example/"

    visitor.sign_in("viewer")
    for headers in ({"Origin": "http://evil.example"}, {"Origin": "null"}, {"Origin": "http://127.0.0.1:1"},
                    {"Sec-Fetch-Site": "same-site"}, {"Sec-Fetch-Site": "cross-site"}):
        assert Visitor(served).post("/sign-in", headers, token=token("viewer")).status == 403
        assert visitor.post("/sign-out", headers).status == 403
    for form_token in (None, "0" * 64, Visitor(served).sign_in("viewer").form_token):
        assert visitor.post("/sign-out", form_token=form_token).status == 403
    for body in ("token=%ff", "token=a%00b", "token=a\0b", "token=%"):
        assert visitor.request("POST", "/sign-in", body).status == 400
    assert visitor.is_signed_in
    assert visitor.post("/sign-out", {"Origin": served.url}).status == 303


def test_guessing_is_limited_but_a_misconfigured_client_locks_nobody_out(served):
    served.start()
    person, right = Visitor(served).sign_in("viewer"), token("scheduler")
    assert bearer(served, right, "bEARER ").status == 404
    assert bearer(served, right, "Basic").status == 401

    replies = [bearer(served, right[:-1]) for _ in range(12)]
    assert [reply.status for reply in replies] == [401] * 10 + [429] * 2
    assert replies[0].headers["WWW-Authenticate"].startswith("Bearer") and replies[0].json["error"]
    assert bearer(served, right).status == 404

    assert [bearer(served, right + str(guess)).status for guess in range(8)] == [401] * 8
    assert Visitor(served).post("/sign-in", token="the tenth").status == 401
    for reply in (bearer(served, "another"), bearer(served, right), Visitor(served).post("/sign-in", token=right)):
        assert reply.status == 429 and 0 < int(reply.headers["Retry-After"]) <= 60
        assert "Set-Cookie" not in reply.headers
    assert person.is_signed_in and served.get("/healthz").status == 200
    assert served.log.read_text().count("too many wrong tokens from 127.0.0.1") == 1


def test_a_change_to_a_user_reaches_those_who_are_signed_in(served, lab):
    served.start()
    rotated, renamed, kept = (Visitor(served).sign_in(user) for user in ("viewer", "scheduler", "operator"))
    lab.replace_in_config(f'"{token("viewer")}"', f'"{token("new")}"')
    wait_until(lambda: not rotated.is_signed_in, "the new token")
    lab.replace_in_config('name = "scheduler";', 'name = "airflow";')
    wait_until(lambda: not renamed.is_signed_in, "the new name")
    assert kept.is_signed_in and bearer(served, token("viewer")).status == 401

    partition, demoted = "/tables/nothing/partitions/2026-12-24", Visitor(served).sign_in("operator_rows")
    assert 403 not in (demoted.post(f"{partition}/ack").status, demoted.get(f"{partition}/rows.csv").status)
    lab.replace_in_config('role = "operator"', 'role = "viewer"')
    wait_until(lambda: demoted.post(f"{partition}/ack").status == 403, "the new role")
    lab.replace_in_config("row_values = true", "row_values = false")
    wait_until(lambda: demoted.get(f"{partition}/rows.csv").status == 403, "the loss of row_values")


def test_the_language_is_the_links_then_the_cookies_then_the_configs_then_the_browsers(served, lab):
    def language(visitor, path="/sign-in", accepted=""):
        return re.search(r'<html lang="(\w+)', visitor.get(path, {"Accept-Language": accepted, **HTML}).text)[1]

    served.start()
    visitor = Visitor(served)
    assert [language(visitor, accepted=each) for each in ("", "fr, zh-CN;q=0.9, en;q=0.8", "en-GB, zh")] == \
        ["en", "zh", "en"]
    assert 'href="/sign-in?next=%2Freview&#38;lang=zh"' in visitor.get("/sign-in?next=/review&lang=xx").text
    assert language(visitor, "/sign-in?lang=zh", "en") == language(visitor, accepted="en") == "zh"
    assert "令牌无效" in visitor.post("/sign-in", token="wrong").text
    assert "此地址不存在" in visitor.sign_in("viewer").get("/nothing", HTML).text
    lab.add_to_config('language = "zh";\n')
    wait_until(lambda: language(Visitor(served), accepted="en") == "zh", "the new language")
    assert language(visitor, "/sign-in?lang=en") == "en"
