"""Persona and company files: Markdown, with optional front matter."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, Field

from roundtable.config.errors import suggest
from roundtable.config.fields import Names, Section, matching
from roundtable.config.files import Document, Keys
from roundtable.config.models import priced
from roundtable.config.schema import Config
from roundtable.debate.setup import Persona

MODERATOR = "moderator"
TOOLS = ("search", "read", "calculate", "table")

Line = Annotated[str, AfterValidator(lambda text: " ".join(text.split()))]
Icon = Annotated[
    str,
    matching(r":?[a-z0-9_+'-]+(::skin-tone-\d)?:?", "Use the name of a Slack emoji, such as moneybag."),
    AfterValidator(lambda icon: f":{icon.strip(':')}:"),
]


class Heading(Section):
    name: Annotated[Line, Field(max_length=60)] = ""
    description: Line = ""


class Traits(Heading):
    """What a persona's front matter may say, and a format may say over it."""

    role: Line = ""
    icon: Icon | None = None
    keywords: Names | None = None
    tools: Names | None = None
    llm: str | None = None


@dataclass(frozen=True)
class PersonaFile:
    name: str
    description: str
    persona: Persona


@dataclass(frozen=True)
class Company:
    name: str
    description: str
    profile: str

    @property
    def fictional(self) -> bool:
        """Each built-in one says so."""
        return self.description.startswith("Fictional")


def id_of(name: str) -> str:
    return re.sub(r"\W+", "-", name.casefold()).strip("-") or "unnamed"


def squashed(name: str) -> str:
    """A name without the case, spaces and punctuation that people vary."""
    return re.sub(r"[\W_]+", "", name.casefold())


def titled(name: str) -> str:
    words = re.sub(r"[_-]+", " ", name).strip() if name.islower() else name
    return (words[:1].upper() + words[1:])[:60]


def first_line(text: str) -> str:
    """The first line of prose, cut to fit a menu."""
    line = next((line.strip() for line in text.splitlines() if line.strip() and not line.startswith("#")), "")
    return line if len(line) <= 120 else line[:119].rstrip() + "…"


def read_company(path: Path) -> Company:
    heading, body = Document(path).markdown(Heading)
    return Company(heading.name or titled(path.stem), first_line(heading.description or body), body)


def read_persona(path: Path, config: Config, model: str) -> PersonaFile:
    """A persona's file. It runs on `model` unless it names its own."""
    document = Document(path)
    traits, body = document.markdown(Traits)
    bare = Persona(id=id_of(path.stem), name=titled(path.stem), prompt=body, model=model, tools=TOOLS)
    persona = with_traits(bare, traits, config, document, ())
    return PersonaFile(persona.name, first_line(traits.description or traits.role or body), persona)


def with_traits(persona: Persona, traits: Traits, config: Config, document: Document, keys: Keys) -> Persona:
    """A persona with what the file says at `keys` laid over it, and the tools that MCP servers grant it."""
    said = traits.model_dump(include={"name", "role", "icon", "keywords"}, exclude_defaults=True)
    if traits.llm:
        said["model"] = priced(config.models, traits.llm, document, (*keys, "llm"))
    offered = {server: [f"{server}.{tool}" for tool in spec.tools] for server, spec in config.mcp.items()}
    known = offered | {tool: [tool] for tools in (TOOLS, *offered.values()) for tool in tools}
    for n, name in enumerate(traits.tools or ()):
        if name not in known:
            fix = f"{suggest(name, known)} Tools of MCP servers are listed under `mcp:` in config.yaml."
            raise document.error((*keys, "tools", n), f"There is no tool called {name}. {fix}")
    own = persona.tools if traits.tools is None else [tool for name in traits.tools for tool in known[name]]
    granting = [name for name, server in config.mcp.items() if squashed(persona.id) in map(squashed, server.personas)]
    said["tools"] = tuple(dict.fromkeys([*own, *(tool for name in granting for tool in offered[name])]))
    return persona.model_copy(update=said)
