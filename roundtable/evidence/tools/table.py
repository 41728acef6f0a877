"""SQL over a debate's tables. The query is the working of the figures that it gives."""

import re
from collections import defaultdict

from roundtable.evidence.figures.arithmetic import CONSTANTS, EQUALS
from roundtable.evidence.figures.sources import stating
from roundtable.evidence.index import while_alive
from roundtable.evidence.library import Library
from roundtable.evidence.readers import isolated, limits
from roundtable.evidence.source import Source, Table
from roundtable.evidence.tables.columns import Answer, Typed
from roundtable.evidence.tables.earlier import note_of
from roundtable.evidence.tools.result import ToolError, ToolResult, finding, present

MAX_SECONDS = 15
MAX_QUERY = 2_000
DESCRIPTION = (
    """One DuckDB SELECT, such as: SELECT "Team", sum("Cost") FROM "costs.csv" WHERE "Date" <= '2026-02-28' """
    """GROUP BY 1. A table is named as its rows' addresses begin, and a column by its header; "row" is the row's """
    "number. Total rows are already left out, and currencies kept apart."
)


def query(library: Library, sql: str) -> ToolResult:
    if len(sql) > MAX_QUERY:
        raise ToolError(f"Keep the query under {MAX_QUERY:,} characters.")
    names = _names(library)
    meant = {name: found for name, found in names.items() if name.replace('"', '""') in sql.lower()}
    try:
        tables = {name: _typed(table, source) for name, (source, table) in meant.items()}
        reply = isolated.call("roundtable.evidence.tables.engine:answer", (sql, tables), MAX_SECONDS)
    except (TimeoutError, ChildProcessError):
        raise ToolError("That query takes too much time or memory. Ask for less.") from None
    answer = Answer.model_validate_json(reply)
    if answer.row is not None:
        address = meant[answer.tables[0]][1].rows[answer.row].address
        advice = f"No number is given, since the table's structure is unclear: [{address}] {answer.error}. Cite that "
        advice += 'row and say so, or narrow the query, as with "row" <= 20.'
        row = library.find(address) or library.find(address.partition(" row ")[0])  # a PDF's is on a page
        return present([row] if row else [], advice)
    if answer.error:
        raise ToolError(f"{answer.error} {_listing(names, tables)}")
    remarks = f" ({'; '.join(dict.fromkeys(answer.remarks))[:1000]})" if answer.remarks else ""
    if not answer.lines:
        return ToolResult(f"Nothing matches{remarks}. {_listing(names, tables)}")
    used = [meant[name][1] for name in answer.tables]
    notes = [f"({note})" for table in used if (note := note_of(table))]
    lines = "\n".join(answer.lines)
    for unit in dict.fromkeys(table.unit for table in used if table.unit):
        lines, notes = lines.replace(f" ({unit})", "") if len(used) == 1 else lines, [*notes, f"| unit: {unit}"]
    working = re.sub(r"\s*=\s*", "=", " ".join(sql.split()) + remarks)
    text = working + EQUALS + " ".join([lines, *notes])
    if invented := [literal for literal in answer.invented if not _is_known(library, literal)]:
        advice = f"All of this is an estimate, since no source gives {invented[0]}. Ask again without it."
        return present([finding("table", text, "estimate")], advice)
    return present([finding("table", text, "calculated")])


def _is_known(library: Library, literal: str) -> bool:
    """Whether a number in a query is a constant, such as 60 minutes, or a rate or price that a source states."""
    if not re.fullmatch(r"\d+(\.\d+)?", literal):
        return False
    prose = [source for source in library.sources if not source.tables]  # some cell has almost any number
    return float(literal) in CONSTANTS or any(stating(Library(prose, question=library.question), float(literal)))


@while_alive
def _typed(table: Table, source: Source) -> Typed:
    return Typed.model_validate_json(
        isolated.call("roundtable.evidence.tables.columns:typed", (table, source), limits.MAX_SECONDS)
    )


def _names(library: Library) -> dict[str, tuple[Source, Table]]:
    """Each table by its name in lower case, or its file's if it is alone there. One that two share is for neither."""
    found: dict[str, dict[int, tuple[Source, Table]]] = defaultdict(dict)
    for source in library.readable:
        for table in source.tables:
            full = table.name if table.name.startswith(source.name) else f"{source.name} {table.name}"
            for name in (table.name, full, *[source.name] * (len(source.tables) == 1)):
                found[name.lower()][id(table)] = source, table
    return {name: next(iter(tables.values())) for name, tables in found.items() if len(tables) == 1}


def _listing(names: dict[str, tuple[Source, Table]], tables: dict[str, Typed]) -> str:
    """The columns of the tables that the query mentions, and then the name of every table."""
    columns = [f'"{name}" has ' + ", ".join(f'"{c.name}" {c.type}' for c in t.columns) for name, t in tables.items()]
    shortest = {id(table): f'"{name}"' for name, (_, table) in reversed(names.items())}
    return ". ".join([*columns, f"Tables: {', '.join(reversed(shortest.values()))}."])[:3000]
