"""Pydantic checks a table against a dataclass. Here its complaints get a TOML file's words."""

import re
from collections.abc import Mapping
from functools import cache
from numbers import Real
from typing import Any

from pydantic import TypeAdapter
from pydantic_core import SchemaValidator, ValidationError
from pydantic_core import core_schema as schema

from sbip.core.errors import InputError, unknown_choice


def validated(kind: Any, table: Mapping[str, Any]) -> Any:
    try:
        return _validator(kind).validate_python(table)
    except ValidationError as failure:
        found = [([str(x) for x in each["loc"] if x != ""], each) for each in failure.errors()]
    # Of a union's options, the one that came nearest.
    path, error = max(found, key=lambda each: (len(each[0]), bool(each[1].get("ctx"))))
    key, value, context = ".".join(path), error["input"], error.get("ctx", {})
    if cause := context.get("error"):  # from a `__post_init__`
        raise InputError(f"in [{key}]: {cause}") if key and type(cause) is InputError else cause
    if error["type"] == "missing":
        raise InputError(f"the key {key} is required")
    if error["type"] == "keys":
        name = next(name for name in value if name not in context["choices"])
        raise unknown_choice(f"key in [{key}]" if key else "key", name, context["choices"])
    if error["type"] == "choice":
        raise unknown_choice(key, value, context["choices"])
    wanted = " or ".join(dict.fromkeys(each["msg"] for at, each in found if at == path))
    quoted = isinstance(value, str) and re.fullmatch(r"[-+.\d]+|true|false", value)
    raise InputError(f"{key} must be {wanted}, not {value!r:.60}" + " in quotes" * bool(quoted))


@cache
def _validator(kind: Any) -> SchemaValidator:
    return SchemaValidator(_worded(TypeAdapter(kind).core_schema))


def _worded(node: Any) -> Any:
    """Pydantic's schema, saying what each part must be, and taking no "3" or true for a number."""
    if not (isinstance(node, dict) and "type" in node):
        return [_worded(item) for item in node] if isinstance(node, list) else node
    new = {key: item if key == "default" else _worded(item) for key, item in node.items()}
    match node["type"]:
        case "float":
            return _named("a finite number", schema.float_schema(strict=True, allow_inf_nan=False))
        case "int":
            whole = schema.int_schema(strict=True, gt=-(2**63), lt=2**63)
            return _named("a whole number", schema.no_info_before_validator_function(_whole, whole))
        case "bool":
            return _named("true or false", schema.bool_schema(strict=True))
        case "str":
            return _named("text", schema.str_schema(strict=True))
        case "literal":
            return _named("choice", new, choices=[*map(str, node["expected"])])
        case "union":
            return new | {"choices": [(choice, "") for choice in new["choices"]]}
        case "tuple":
            size = None if "variadic_item_index" in node else len(node["items_schema"])
            what = f"a list of {size}" if size else "a list"
            if node["items_schema"][0]["type"] in ("dataclass", "definition-ref"):
                what = "a list of tables, each headed in [[double brackets]]"
            shape = schema.list_schema(min_length=size, max_length=size)
            return schema.chain_schema([_named(what, shape), new])
        case "dict":
            return schema.chain_schema([_named("a table", schema.dict_schema()), new])
        case "dataclass-args":
            names = [field["name"] for field in node["fields"] if field.get("init") is not False]
            known = schema.dict_schema(schema.literal_schema(names))
            keys = _named("keys", known, choices=names)
            return schema.chain_schema([_named("a table", schema.dict_schema()), keys, new])
    return new


def _named(what: str, check: Any, **context: Any) -> Any:
    return schema.custom_error_schema(
        check, what, custom_error_message=what, custom_error_context=context
    )


def _whole(value: Any) -> Any:
    is_number = isinstance(value, Real) and not isinstance(value, bool)
    return int(value) if is_number and value % 1 == 0 else value
