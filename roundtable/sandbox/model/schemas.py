"""The JSON Schemas that structured output and strict tools accept."""

from collections import Counter

from roundtable.sandbox.model.exchange import Json, RefusedError

SHAPES = {"type", "enum", "const", "anyOf", "allOf", "$ref"}
KEYWORDS = SHAPES | {"properties", "required", "additionalProperties", "items", "minItems", "format", "pattern"}
KEYWORDS |= {"$defs", "definitions", "$schema", "title", "description", "default"}
CEILINGS = {"optional": 24, "union": 16}  # fields, over all of a request's schemas


def check_schemas(schemas: list[Json]) -> None:
    fields: Counter[str] = Counter()
    for schema in schemas:
        _walk(schema, schema, (), fields)
    for kind, most in CEILINGS.items():
        if fields[kind] > most:
            raise RefusedError(f"The schemas have {fields[kind]} {kind} fields; the limit is {most}.")


def _walk(node: Json, root: Json, inside: tuple[str, ...], fields: Counter[str]) -> None:
    if unknown := node.keys() - KEYWORDS:
        raise RefusedError(f"Schema keyword not supported: {', '.join(sorted(unknown))}.")
    if not node.keys() & SHAPES:
        raise RefusedError("Every schema needs a type.")
    if node.get("minItems", 0) > 1:
        raise RefusedError("In a schema, minItems must be 0 or 1.")
    types = node["type"] if isinstance(node.get("type"), list) else [node.get("type")]
    if "object" in types and node.get("additionalProperties") is not False:
        raise RefusedError("In a schema, every object must set additionalProperties to false.")
    if reference := node.get("$ref"):
        if reference in inside:
            raise RefusedError(f"Recursive schemas are not supported: {reference}.")
        _walk(_resolve(reference, root), root, (*inside, reference), fields)
    properties = node.get("properties", {})
    for name, child in properties.items():
        fields["optional"] += name not in node.get("required", [])
        fields["union"] += "anyOf" in child or isinstance(child.get("type"), list)
    items = [node["items"]] if "items" in node else []
    for child in [*properties.values(), *items, *node.get("anyOf", []), *node.get("allOf", [])]:
        _walk(child, root, inside, fields)


def _resolve(reference: str, root: Json) -> Json:
    document, *path = reference.split("/")
    node = root if document == "#" else {}
    for name in path:
        node = node.get(name, {})
    if not node:
        raise RefusedError(f"The schema does not define {reference}.")
    return node
