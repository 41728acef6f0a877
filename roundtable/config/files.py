"""Reading a person's file into a validated model, remembering the line that each value came from."""

import codecs
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails
from ruamel.yaml import YAML
from ruamel.yaml.error import MarkedYAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode
from ruamel.yaml.reader import ReaderError

from roundtable.config.errors import ConfigError

MAX_BYTES = 128_000
MAX_VALUES = 10_000
MAX_DEPTH = 20

Keys = tuple[str | int, ...]
Model = TypeVar("Model", bound=BaseModel)

FRONT_MATTER = re.compile(r"(\s*---[ \t]*\n.*?)^(?:---|\.\.\.)[ \t]*$", re.DOTALL | re.MULTILINE)
NEEDS = {
    "int": "a whole number, such as 3",
    "float": "a plain number, such as 20 or 0.50",
    "finite": "a plain number, such as 20 or 0.50",
    "bool": "true or false",
    "string": "text",
    "path": "a path",
    "tuple": "a list, such as [one, two]",
    "dict": "`key: value` lines, indented under it",
    "model": "`key: value` lines, indented under it",
}


def shown(path: Path) -> str:
    """A path as its owner would type it."""
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)


def error_at(path: Path, line: int, message: str) -> ConfigError:
    return ConfigError(f"{shown(path)}, line {line}: {message}")


def read_text(path: Path) -> str:
    """A file's text, the same whether it was saved on Unix or Windows or pasted from a web page."""
    try:
        with path.open("rb") as file:
            raw = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise ConfigError(f"{shown(path)} cannot be read: {error.strerror}. Check its path and permissions.") from None
    if len(raw) > MAX_BYTES:
        raise ConfigError(f"{shown(path)} is larger than {MAX_BYTES:,} bytes. Shorten it.")
    if raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        encoding = "utf-16"
    else:
        encoding = {0: "utf-16-be", 1: "utf-16-le"}.get(raw.find(0), "utf-8")
    try:
        text = raw.decode(encoding)
    except UnicodeDecodeError as error:
        raise error_at(path, raw.count(b"\n", 0, error.start) + 1, "This is not UTF-8. Save it as UTF-8.") from None
    if "\0" in text:
        raise error_at(path, text.count("\n", 0, text.index("\0")) + 1, "This is not plain text. Save it as UTF-8.")
    return re.sub(r"\r\r?\n|\r", "\n", text).replace("\ufeff", "").replace("\u00a0", " ")


@dataclass
class Document:
    """One YAML file, or the front matter of a Markdown file."""

    path: Path
    lines: dict[Keys, int] = field(default_factory=dict)
    _values: int = 0
    _chars: int = 0

    def error(self, keys: Keys, message: str) -> ConfigError:
        """An error at the line of a key, or of the nearest key above it that the file has."""
        line = next((self.lines[keys[:n]] for n in range(len(keys), 0, -1) if keys[:n] in self.lines), 1)
        name = "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in keys).lstrip(".")
        return error_at(self.path, line, f"{name}: {message}" if name else message)

    def yaml(self, model: type[Model]) -> Model:
        return self._validate(model, read_text(self.path))

    def markdown(self, model: type[Model]) -> tuple[Model, str]:
        """The front matter, which is optional, and the body."""
        text = read_text(self.path)
        head = FRONT_MATTER.match(text)
        if not head and re.match(r"\s*---[ \t]*\n", text):
            raise self.error((), "The front matter never ends. Close it with a line of ---.")
        matter, body = self._validate(model, head[1] if head else ""), text[head.end() if head else 0 :].strip()
        if not body:
            raise self.error((), "The file has no text. Write it below the front matter, if there is any.")
        return matter, body

    def _validate(self, model: type[Model], text: str) -> Model:
        root = self._compose(text)
        data = self._plain(root, ()) if root else None
        if not isinstance(data, dict | None):
            raise self.error((), "Write `key: value` lines, with a space after each colon.")
        try:
            return model.model_validate(data)
        except ValidationError as invalid:
            raise ConfigError("\n".join(str(self._explain(error)) for error in invalid.errors()[:10])) from None

    def _compose(self, text: str) -> Node | None:
        try:
            root: Node | None = YAML(typ="safe", pure=True).compose(text)
        except MarkedYAMLError as error:
            # An unclosed quote or bracket is noticed far below the line that has it.
            unclosed = re.search("quoted|flow|simple key", error.context or "")
            line = (error.context_mark if unclosed else error.problem_mark or error.context_mark).line
            fix = "Check the indentation, and put quotes around a value that has a colon or starts with a symbol."
            if "\t" in "".join(text.split("\n")[line : line + 1]):
                fix = "Use spaces, not tabs."
            raise error_at(self.path, line + 1, f"This is not valid YAML ({error.problem}). {fix}") from None
        except ReaderError as error:
            line = text.count("\n", 0, error.position) + 1
            raise error_at(self.path, line, "This line has an invisible control character. Retype it.") from None
        except (AssertionError, OverflowError, ValueError):
            raise self.error((), "This is not valid YAML. Check any %YAML line and backslash escapes.") from None
        except RecursionError:
            raise self.error((), "The file is nested too deeply. Flatten it.") from None
        return root

    def _plain(self, node: Node, keys: Keys) -> object:
        """Every scalar stays text, so that the schema and not YAML decides what `off`, `no` or `010` means."""
        self._values += 1
        self._chars += len(node.value) if isinstance(node, ScalarNode) else 0
        if self._values > MAX_VALUES or self._chars > MAX_BYTES or len(keys) > MAX_DEPTH:
            raise self.error(keys[:1], "The file is too large or too deep, counting what its aliases repeat. Trim it.")
        if isinstance(node, MappingNode):
            return self._mapping(node, keys)
        if isinstance(node, SequenceNode):
            self.lines |= {(*keys, n): item.start_mark.line + 1 for n, item in enumerate(node.value)}
            return [self._plain(item, (*keys, n)) for n, item in enumerate(node.value)]
        return None if str(node.tag).endswith(":null") else node.value

    def _mapping(self, node: MappingNode, keys: Keys) -> dict[str, object]:
        found: dict[str, object] = {}
        for key, value in node.value:
            line = key.start_mark.line + 1
            if not isinstance(key, ScalarNode):
                raise error_at(self.path, line, "Put quotes around a value that starts with a brace or a bracket.")
            here = (*keys, key.value)
            if key.value in found:
                message = f"{key.value} is already set on line {self.lines[here]}. Merge the two, or remove one."
                raise error_at(self.path, line, message)
            self.lines[here] = line
            found[key.value] = self._plain(value, here)
        merged = found.pop("<<", [])
        for base in merged if isinstance(merged, list) else [merged]:
            if not isinstance(base, dict):
                raise self.error((*keys, "<<"), "Only `key: value` lines can be merged. Point it at some.")
            found = base | found
        return found

    def _explain(self, error: ErrorDetails) -> ConfigError:
        """Values are never quoted back, since a misplaced one may be a secret."""
        kind, context = error["type"], error.get("ctx", {})
        keys = tuple(key for key in error["loc"] if key != "[key]")
        if kind == "unknown_key":
            return self.error((*keys, context["key"]), error["msg"])
        if kind == "value_error":
            return self.error(keys, str(context["error"]))
        if kind == "missing":
            return self.error(keys, "This key is required. Add it.")
        if kind.endswith(("_type", "_parsing", "_number")) and (needs := NEEDS.get(kind.split("_")[0])):
            return self.error(keys, f"This must be {needs}.")
        return self.error(keys, re.sub(r"^(Input|String) should", "This must", error["msg"]) + ".")
