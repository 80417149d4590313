"""Hold the mock of GitHub to the OpenAPI description that GitHub publishes.

A request must be complete. An answer or an event may leave fields out, but may invent none.
"""

from functools import cache

import orjson
from jsonschema import Draft4Validator, ValidationError, validators

from tests.support import PROJECT

FILE = PROJECT / ".tools/schemas/github-api.json"


@cache
def _description():
    return orjson.loads(FILE.read_bytes())


def _nullable_type(validator, types, value, schema):
    if not (value is None and schema.get("nullable")):
        yield from Draft4Validator.VALIDATORS["type"](validator, types, value, schema)


def _only_known(validator, known, value, schema):
    for name in value.keys() - known.keys() if isinstance(value, dict) else ():
        yield ValidationError(f"GitHub has no field '{name}' here")
    yield from Draft4Validator.VALIDATORS["properties"](validator, known, value, schema)


def _any_part(validator, parts, value, schema):
    """GitHub's `allOf` extends an object, so each field must be known to one of its parts."""
    for name in value:
        yield from Draft4Validator.VALIDATORS["anyOf"](
            validator, parts, {name: value[name]}, schema
        )


_Whole = validators.extend(Draft4Validator, {"type": _nullable_type, "properties": _only_known})
_Partial = validators.extend(
    _Whole, {"required": lambda *_: (), "allOf": _any_part, "oneOf": _Whole.VALIDATORS["anyOf"]}
)


def _faults(validator, schema, value):
    rooted = {**schema, "components": _description()["components"]}
    return [f"{error.json_path}: {error.message}" for error in validator(rooted).iter_errors(value)]


def _json_schema(message):
    return message["content"]["application/json"]["schema"]


def _fits(template, parts):
    return len(template) == len(parts) and all(
        part == wanted or (part and wanted.startswith("{"))
        for wanted, part in zip(template, parts, strict=True)
    )


def faults_of_call(method, path, sent, status, answer):
    """How a successful call departs from the description."""
    for template, operations in _description()["paths"].items():
        if method.lower() in operations and _fits(template.split("/"), path.split("/")):
            operation = operations[method.lower()]
            break
    else:
        return [f"GitHub has no {method} {path}"]
    if str(status) not in operation["responses"]:
        return [f"{method} {path} never answers {status}"]
    faults = _faults(_Partial, _json_schema(operation["responses"][str(status)]), answer)
    if sent is not None:
        faults += _faults(_Whole, _json_schema(operation["requestBody"]), sent)
    return faults


def faults_of_event(name, payload):
    """`name` is the event with its action, such as `issue-comment-created`."""
    return _faults(_Partial, {"$ref": f"#/components/schemas/webhook-{name}"}, payload)
