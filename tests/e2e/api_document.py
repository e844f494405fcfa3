"""Holds the API's requests and replies to its OpenAPI document."""

import json
import re

from jsonschema import Draft202012Validator

from lab import ROOT


def closed(schema):
    """The document lets later releases add members. A test must notice one that it does not describe."""
    if isinstance(schema, list):
        return [closed(each) for each in schema]
    if not isinstance(schema, dict):
        return schema
    extra = {"additionalProperties": False} if "properties" in schema else {}
    return {**extra, **{name: closed(each) for name, each in schema.items()}}


DOCUMENT = json.loads((ROOT / "service/console/api/openapi.json").read_text())
COMPONENTS = closed(DOCUMENT["components"])
OPERATIONS = {(method.upper(), path): operation
              for path, methods in DOCUMENT["paths"].items() for method, operation in methods.items()}


def validate(value, schema):
    Draft202012Validator({**closed(schema), "components": COMPONENTS}).validate(value)


class DocumentedApi:
    """A client of a Console that fails on any status, type or member which the document does not give."""

    def __init__(self, console):
        self.console, self.seen = console, set()

    def get(self, path, user="viewer_rows", **query):
        reply = self.console.get(path, user=user, **query)
        operation = self.check("GET", path, reply)
        if reply.status != 400:
            assert set(query) <= {parameter["name"] for parameter in operation.get("parameters", [])}
        return reply

    def post(self, path, members, user="operator_rows"):
        reply = self.console.post(path, members, user)
        operation = self.check("POST", path, reply)
        if reply.status < 300:
            validate(members, operation["requestBody"]["content"]["application/json"]["schema"])
        return reply

    def check(self, method, path, reply):
        (key,) = [key for key in OPERATIONS
                  if key[0] == method and re.fullmatch(re.sub(r"\{\w+\}", "[^/]+", key[1]), path)]
        responses = OPERATIONS[key]["responses"]
        assert str(reply.status) in responses, reply
        response = responses[str(reply.status)]
        if "$ref" in response:
            response = DOCUMENT["components"]["responses"][response["$ref"].rsplit("/", 1)[1]]
        kind = reply.headers.get_content_type()
        validate(reply.json if kind == "application/json" else reply.text, response["content"][kind]["schema"])
        self.seen.add((*key, reply.status))
        return OPERATIONS[key]
