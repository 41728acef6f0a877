"""Model APIs refuse a whole request if one tool's schema is anything but a plain object at its root."""

from typing import Any

Json = dict[str, Any]

COMBINATIONS = ("allOf", "anyOf", "oneOf")
DEEPEST = 8


def plain(schema: Json) -> Json | None:
    """An object that allows all that the schema does, or None. The tool's server still checks what it is sent."""
    if schema.get("type") == "object" and not schema.keys() & {"$ref", *COMBINATIONS}:
        return schema
    try:
        properties, required = _fields(schema, schema, 0)
    except (ValueError, LookupError, TypeError, AttributeError):
        return None
    definitions: Json = {key: schema[key] for key in ("$defs", "definitions") if key in schema}
    return {"type": "object", "properties": properties, "required": sorted(required), **definitions}


def _fields(node: Json, root: Json, depth: int) -> tuple[Json, set[str]]:
    if depth > DEEPEST or node.get("type", "object") != "object":
        raise ValueError
    properties, required = dict(node.get("properties", {})), set(node.get("required", ()))
    groups = [(key, node[key]) for key in COMBINATIONS if key in node]
    if "$ref" in node:
        _, section, name = node["$ref"].split("/")
        groups.append(("allOf", [root[section][name]]))
    for key, branches in groups:
        found = [_fields(branch, root, depth + 1) for branch in branches if branch.get("type") != "null"]
        needs = [names for _, names in found]
        required |= set.union(*needs) if key == "allOf" else set.intersection(*needs)
        for fields, _ in found:
            for name, field in fields.items():
                known = properties.setdefault(name, field)
                if known != field:
                    properties[name] = {"allOf" if key == "allOf" else "anyOf": [known, field]}
    return properties, required
