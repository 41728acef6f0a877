"""A query, as DuckDB's parser gives it: what it reads, what it adds up, and what it makes up."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

Tree = dict[str, Any]

_REFUSED = {"TABLE_FUNCTION", "SHOW_REF", "PIVOT", "RECURSIVE_CTE_NODE", "POSITIONAL_REFERENCE"}
_NOT_DATA = re.compile(r"current_(?!date)|pg_|get_|getvariable|json_|random|uuid|gen_random|sleep|write_log|version")
_KEEPS_UNIT = re.compile(r"sum|avg|mean|min|max|median|first|last|any_value|arg_m..|round|abs|[-+]|OPERATOR_COALESCE")
_ADDS = re.compile(r"f?sum|kahan_sum|sumkahan|list|array_agg")
_ORDERS = re.compile(
    r"COMPARE_(LESS|GREATER|(NOT_)?BETWEEN).*|min|max|median|(try_)?strptime|ORDER_DEFAULT|..?SCENDING"
)
_CONDITIONS = ("where_clause", "having", "qualify", "condition", "filter", "when_expr", "modifiers", "type_expr")
_CONSTANTS = re.compile(r"-?(?:[0-4]|12|100)(?:\.0)?|\d{4}-\d\d-\d\d")
_DAY = re.compile(r"\d{4}-\d\d?-\d\d?")
_MAKES_DAY = re.compile("make_date|last_day|today|current_date")
FIGURE = re.compile(r"(?<![\w%])\d")


class Refused(Exception):
    """Its message tells the model what to write instead."""


class Query:
    """Names are in lower case, as SQL takes them."""

    def __init__(self, tree: Tree) -> None:
        if tree["error"] or len(tree["statements"]) != 1:
            raise Refused(f"Give one SELECT. {tree.get('error_message', '')}")
        self.tree, self.top = tree, tree["statements"][0]["node"]
        self._nodes = nodes = list(_walk(tree))
        for node in nodes:
            odd = (node.get(key) for key in ("sample", "schema_name", "column_name_alias", "columns", "rename_list"))
            if _kind(node) in _REFUSED or _NOT_DATA.match(_kind(node)) or any(odd):
                raise Refused("Only this debate's tables can be read, whole, and each column by its name.")
        self.tables = set(_tables(tree, frozenset()))
        self.calls = {node["function_name"] for node in nodes if "function_name" in node}
        self.texts = {node["text"].lower().strip("%") for node in nodes if node.get("kind") == "STRING"}
        self._aliases = [(node["alias"].lower(), node) for node in nodes if "class" in node and node.get("alias")]
        self.named = self._behind(tree) | {name.lower() for node in nodes for name in node.get("using_columns", ())}
        self.added = {
            name for node in nodes if _ADDS.fullmatch(_kind(node)) for name in self._behind(node["arguments"])
        }
        self.ordered = {_name(each) for node in nodes if _ORDERS.fullmatch(_kind(node)) for each in _operands(node)}
        self.has_star = any(_kind(node) == "STAR" for node in nodes)

    def invented(self) -> list[str]:
        """The figures that it brings to its result itself, rather than from a table."""
        literals = (node.get("text") or "" for node in _walk(self.top, *_CONDITIONS) if "kind" in node)
        found = [text for text in literals if FIGURE.search(text) and not _CONSTANTS.fullmatch(text)]
        for output in self.top.get("select_list", ()):
            kinds = {_kind(node) for node in _walk(output)}
            if not kinds & {"COLUMN_REF", "STAR", "count", "count_star", "row_number", "rank"}:
                parts = [text for node in _walk(output) if FIGURE.search(text := node.get("text") or "")]
                found += [f"what it makes from {', '.join(parts)} alone"] if parts else []
        return found

    def origin(self, node: Tree, depth: int = 0) -> str:
        """The column whose unit an expression keeps, if it does."""
        if name := _name(node):
            meant = (each for alias, each in self._aliases if alias == name and node not in _walk(each))
            return next((self.origin(each, depth + 1) for each in meant if depth < 5), name)
        return self.origin(_operands(node)[0], depth) if _KEEPS_UNIT.fullmatch(_kind(node)) else ""

    def compare_as_people_do(self, columns: Mapping[str, set[str]], blank: Tree, day: Tree) -> None:
        """A time on 2 March equals 2 March, and a blank is not "Sales". `blank` and `day` wrap a column to say so."""
        for node in self._nodes:
            operands = _operands(node) if re.match(r"COMPARE_|!?~~", _kind(node)) else []
            texts = [each["text"] for each in _walk(operands, "subquery") if each.get("kind") == "STRING"]
            types = [columns.get(self.origin(each), set()) for each in operands]
            if {"DATE", "TIMESTAMP"} & set().union(*types) and any(re.match(r"\d\d?[-./]\d", text) for text in texts):
                raise Refused("Write dates as 'YYYY-MM-DD'.")
            if any({"DATE", "TIMESTAMP"} <= columns.get(name.lower(), set()) for name in node.get("using_columns", ())):
                raise Refused("One of those dates has times. Join with ON instead of USING.")
            by_day = all(map(_DAY.fullmatch, texts)) if texts else any("DATE" in kinds for kinds in types)
            by_day |= any(_MAKES_DAY.fullmatch(_name(each) or _kind(each)) for each in operands)
            for operand, kinds in zip(operands, types, strict=True):
                if "TIMESTAMP" in kinds and by_day:
                    wrapped = day | {"child": dict(operand)}
                elif kinds == {"VARCHAR"} and texts:
                    wrapped = blank | {"children": [dict(operand), blank["children"][1]]}
                else:
                    continue
                operand.clear()
                operand.update(wrapped)

    def _behind(self, node: Any) -> set[str]:
        """The columns that it names, and those that they stand for."""
        names = set(map(_name, _walk(node)))
        for _ in range(5):
            names |= {_name(each) for alias, meant in self._aliases if alias in names for each in _walk(meant)}
        return names - {""}


def _tables(node: Any, own: frozenset[str]) -> Iterator[str]:
    """The tables that it reads, but for those that an earlier or outer WITH defines."""
    if isinstance(node, dict):
        for entry in node.get("cte_map", {}).get("map", ()):
            yield from _tables(entry["value"], own)
            own |= {entry["key"].lower()}
        yield from {node["table_name"].lower()} - own if _kind(node) == "BASE_TABLE" else ()
        node = [child for key, child in node.items() if key != "cte_map"]
    for child in node if isinstance(node, list) else ():
        yield from _tables(child, own)


def _walk(node: Any, *skipped: str) -> Iterator[Tree]:
    if isinstance(node, dict):
        yield node
        node = [child for key, child in node.items() if key not in skipped]
    for child in node if isinstance(node, list) else ():
        yield from _walk(child, *skipped)


def _kind(node: Tree) -> str:
    return str(node.get("function_name") or node.get("type"))


def _name(node: Tree) -> str:
    return str(node.get("column_names", [""])[-1]).lower()


def _operands(node: Tree) -> list[Tree]:
    own = [node[key] for key in ("left", "right", "input", "lower", "upper", "expression") if node.get(key)]
    return [*own, *node.get("children", ()), *(each["expression"] for each in node.get("arguments", ()))]
