"""Each type of channel on its own, through `alert test`, and the settings of channels."""

import asyncio
import json
import subprocess
from contextlib import suppress
from urllib.parse import parse_qs
from xml.etree import ElementTree

import pytest

from receivers import (MAIL_PASSWORD, ROUTING_KEY, SECRETS, SERVICES, TOKEN, Certificate, Reply, channels, errcode)
from servers import free_port

KINDS = [kind for kind in SERVICES if kind != "anything"]


def alert_test(lab, *entries, arguments=("--format", "json"), **options):
    lab.config_path.write_text(channels(*entries))
    return lab.call("alert", "test", *arguments, **options)


def errors(outcome):
    return [channel["error"] for channel in outcome.json["channels"]]


@pytest.mark.threaded
def test_every_type_takes_a_test_message(lab, receivers):
    hooks, mailbox = [receivers.http(kind) for kind in KINDS], receivers.smtp()
    outcome = alert_test(lab, *(hook.channel(hook.kind) for hook in hooks), mailbox.channel("mail", 'language = "zh";'))
    assert outcome.code == 0, outcome
    for hook in hooks:
        assert f"Test of channel {hook.kind}" in hook.texts[0]
    assert mailbox.mails[0]["Subject"] == "odsrecon 告警通道 mail 测试"
    pages = hooks[KINDS.index("pagerduty")].bodies
    assert [page["event_action"] for page in pages] == ["trigger", "resolve"]
    assert pages[0]["dedup_key"] == pages[1]["dedup_key"] and pages[0]["payload"]["severity"] == "info"


def test_one_channel_by_name(lab, receivers):
    first, second = receivers.http(), receivers.http()
    entries = first.channel("oncall"), second.channel("team")
    assert "sent" in alert_test(lab, *entries, arguments=["team"]).out
    assert (len(first.requests), len(second.requests)) == (0, 1)
    outcome = alert_test(lab, *entries, arguments=["teem"])
    assert outcome.code == 2 and "Did you mean team?" in outcome.err


def test_each_refusal_is_explained(lab, receivers):
    elsewhere = receivers.http("anything")
    cases = [
        ("dingtalk", errcode(310000, "sign not match"), "errcode 310000: sign not match; check secret"),
        ("dingtalk", errcode(12345, "new"), "errcode 12345: new"),
        ("dingtalk", Reply(200, "<html>sign in</html>"), "not one that dingtalk gives"),
        ("dingtalk", Reply(200, "[" * 5000 + "]" * 5000), "nests deeper than 32"),
        ("dingtalk", Reply(200, {"errcode": 0, "pad": "x" * 5_000_000}), "larger than 64 KB"),
        ("wecom", errcode(93000, "invalid webhook url"), "check the key in url"),
        ("feishu", Reply(200, {"StatusCode": 0, "code": 19024, "msg": "Key Words Not Found"}), "keywords"),
        ("slack", Reply(410, "channel_is_archived"), "HTTP 410: channel_is_archived"),
        ("slack", Reply(200, "Welcome to the proxy"), "not one that slack gives"),
        ("teams", Reply(401), "HTTP 401; check the credentials"),
        ("pagerduty", Reply(400, "Invalid routing key"), "HTTP 400: Invalid routing key"),
        ("webhook", Reply(307, "", {"Location": elsewhere.url}), "redirects are not followed"),
        ("webhook", Reply(500, "a\x1b[2J\nb"), "HTTP 500: a [2J b"),
    ]
    hooks = [receivers.http(kind) for kind, _, _ in cases]
    for hook, (_, reply, _) in zip(hooks, cases):
        hook.always = reply
    outcome = alert_test(lab, *(hook.channel(f"c{place}") for place, hook in enumerate(hooks)))
    assert outcome.code == 2
    for error, (_, _, expected) in zip(errors(outcome), cases):
        assert expected in error
    assert not elsewhere.requests


def test_a_wait_has_a_limit(lab, receivers):
    hook = receivers.http()
    hook.always = Reply(hang=True)
    assert "timed out" in errors(alert_test(lab, hook.channel("slow", 'timeout = "200ms";')))[0].lower()


@pytest.mark.parametrize("command, sent", [("EHLO", False), ("RCPT", False), ("DATA", False), ("QUIT", True)])
def test_a_mail_server_that_falls_silent_is_left(lab, receivers, command, sent):
    async def never(*_):
        await asyncio.Event().wait()

    mailbox = receivers.smtp()
    setattr(mailbox, f"handle_{command}", lambda server, session, envelope, first=None, second=None: never())
    lab.config_path.write_text(channels(mailbox.channel("mail", f'timeout = "{"2s" if sent else "200ms"}";')))
    process = lab.start("alert", "test")
    with suppress(subprocess.TimeoutExpired):
        process.wait(timeout=60)  # libcurl alone would wait for two minutes
    process.kill()
    assert lab.finish(process).code == (0 if sent else 2)


def test_no_secret_is_repeated(lab, receivers):
    hooks = [receivers.http(kind) for kind in ("webhook", "dingtalk", "pagerduty", "slack")]
    said = [f"{hooks[0].url} bearer-token-1 {SECRETS['webhook']}", f"{'.' * 190}{TOKEN}", ROUTING_KEY, TOKEN]
    for hook, text in zip(hooks, said):
        hook.always = Reply(403, f"no: {text}")
    down = f'{{ name = "down"; type = "slack"; url = "http://u:url-password@127.0.0.1:{free_port()}/{TOKEN}"; }}'
    own = 'headers = { Authorization = "Bearer ${BEARER}"; };'
    entries = [hook.channel(hook.kind, own if hook.kind == "webhook" else "") for hook in hooks]
    outcome = alert_test(lab, *entries, down, env={"BEARER": "bearer-token-1"})
    assert all("***" in error for error in errors(outcome)[:4])
    for secret in (TOKEN[:6], ROUTING_KEY, SECRETS["webhook"], "bearer-token-1", "url-password"):
        assert secret not in outcome.out + outcome.err
    assert hooks[0].requests[0].headers["Authorization"] == "Bearer bearer-token-1"


def test_certificates_are_verified(lab, receivers):
    good, misnamed = Certificate(lab.folder), Certificate(lab.folder, "DNS:other.test")
    hook, impostor = receivers.http(certificate=good), receivers.http(certificate=misnamed)
    mailbox = receivers.smtp(good)
    outcome = alert_test(lab, hook.channel("trusted", f'ca_file = "{good.path}";'), mailbox.channel("mail"),
                         hook.channel("unknown"), impostor.channel("misnamed", f'ca_file = "{misnamed.path}";'),
                         mailbox.channel("unknown-mail").replace(good.path, misnamed.path))
    assert errors(outcome)[:2] == [None, None]
    assert all("certificate" in error for error in errors(outcome)[2:])
    assert (len(hook.requests), len(impostor.requests), len(mailbox.mails)) == (1, 0, 1)


def test_a_mail_password_is_never_sent_in_clear_or_repeated(lab, receivers):
    plain, secure = receivers.smtp(), receivers.smtp(Certificate(lab.folder))
    account = f'user = "recon"; password = "{MAIL_PASSWORD}";'
    outcome = alert_test(lab, plain.channel("clear", account), plain.channel("asked", "starttls = true;"),
                         secure.channel("wrong").replace(MAIL_PASSWORD, "not-the-password"))
    clear, asked, wrong = errors(outcome)
    assert "STARTTLS" in clear and "STARTTLS" in asked and "535" in wrong and "check user and password" in wrong
    assert not plain.mails and not secure.mails and "not-the-password" not in outcome.out


def test_one_refused_recipient_does_not_stop_the_mail(lab, receivers):
    mailbox = receivers.smtp()
    mailbox.refuse = {"gone@example.com": "550 no such user"}
    outcome = alert_test(lab, mailbox.channel("some", to=["gone@example.com", "值班, 数仓 <dw@example.com>"]),
                         mailbox.channel("none", to=["gone@example.com"]))
    assert errors(outcome)[0] is None and "550 no such user" in errors(outcome)[1]
    assert "refused a recipient: 550 no such user" in outcome.err
    assert mailbox.envelopes[0].rcpt_tos == ["dw@example.com"]
    assert mailbox.mails[0]["To"].addresses[1].display_name == "值班, 数仓"


def test_a_template_escapes_values_to_suit_its_content_type(lab, receivers):
    name = 'a"&<b> {id}'
    forms = [("application/json", '{"to": "138", "sms": "{table}"}', lambda body: json.loads(body)["sms"]),
             ("application/x-www-form-urlencoded", "to=138&sms={table}", lambda body: parse_qs(body)["sms"][0]),
             ("text/xml", "<sms>{table}</sms>", lambda body: ElementTree.fromstring(body).text),
             ("text/plain", "{table}", str)]
    for content_type, template, read in forms:
        hook = receivers.http("anything")
        settings = f'body_template = {json.dumps(template)}; headers = {{ Content-Type = "{content_type}"; }};'
        assert alert_test(lab, hook.channel(json.dumps(name)[1:-1], settings)).code == 0
        assert read(hook.texts[0]) == name
        assert hook.requests[0].headers.get_all("Content-Type") == [content_type]


def test_a_secret_being_rotated_signs_twice(lab, receivers):
    hook = receivers.http()
    assert alert_test(lab, hook.channel("both").replace("whsec_", "whsec_b2xkLWtleQ== whsec_")).code == 0
    assert len(hook.accepted[0].headers["webhook-signature"].split()) == 2


HOOK = 'type = "webhook"; url = "http://127.0.0.1:PORT/";'
MAIL = 'type = "email"; url = "smtp://127.0.0.1:PORT"; from = "a@example.com";'


@pytest.mark.parametrize("settings, expected", [
    ('type = "slak"; url = "http://127.0.0.1:PORT/";', "use one of webhook, email"),
    ('type = "slack";', "needs url"),
    ('type = "pagerduty"; url = "http://127.0.0.1:PORT/";', "needs routing_key"),
    (f'type = "slack"; url = "127.0.0.1:PORT/{TOKEN}";', "must begin with https://"),
    ('type = "slack"; url = "http://127.0.0.1:PORT/"; secret = "x";', "type slack has no such setting"),
    ('type = "slack"; url = "http://127.0.0.1:PORT/"; mention = ["<!here>"];', "not a user's id"),
    (HOOK + 'severty = "critical";', "Did you mean severity?"),
    (HOOK + 'severity = "minor";', "critical"),
    (HOOK + 'levels = ["L4"];', "not L1, L2 or L3"),
    (HOOK + "tables = [];", "nobody would be told"),
    (HOOK + 'secret = "not base64!";', "whsec_"),
    (HOOK + 'group_wait = "1m";', "needs a body_template"),
    (HOOK + 'body_template = "{tabel}";', "no placeholder {tabel}"),
    (HOOK + r'body_template = "{\"a\": {title}}";', "does not give JSON"),
    (HOOK + r'headers = { X-A = "a\r\nX-B: b"; };', "line"),
    (HOOK + f'}}, {{ name = "c"; {HOOK}', "another channel has that name"),
    (MAIL, "needs to"),
    (MAIL + 'to = "a@example.com, b@example.com";', "not one address"),
    (MAIL + 'to = "a@example.com"; password = "x";', "needs a user"),
])
def test_a_wrong_setting_is_refused(lab, settings, expected):
    outcome = alert_test(lab, f'{{ name = "c"; {settings} }}'.replace("PORT", str(free_port())))
    assert outcome.code == 2 and expected in outcome.err and "odsrecon.conf:1" in outcome.err, outcome
    assert TOKEN not in outcome.err
