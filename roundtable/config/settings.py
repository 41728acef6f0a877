"""Everything a process is configured with, loaded and checked once at its start."""

import os
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from roundtable.config.catalog import Catalog
from roundtable.config.env import Env, is_loopback, read_env
from roundtable.config.errors import ConfigError, suggest
from roundtable.config.files import Document, Keys
from roundtable.config.models import Unpriced, priced
from roundtable.config.personas import Company, read_company, squashed
from roundtable.config.schema import Config
from roundtable.config.servers import Server, locate
from roundtable.debate.setup import MAX_PANEL


class Settings:
    """`env` and `config` are fixed for the life of the process; the catalog follows the files."""

    def __init__(self, env: Env, config: Config, folder: Path) -> None:
        self.env, self.config, self.folder = env, config, folder
        self._catalog = Catalog(config, folder)
        self._lock = threading.Lock()

    def catalog(self) -> Catalog:
        with self._lock:
            if not self._catalog.is_current():
                self._catalog = Catalog(self.config, self.folder)
            return self._catalog

    def locate(self, model: str) -> tuple[Server, str]:
        return locate(self.config.models, self.env, model)

    def require_model(self) -> None:
        """Refuse to go on unless the config's own models can be called. Any other blocks only its own debates."""
        env, models = self.env, self.config.models
        if env.scripted and not is_loopback(env.anthropic_base_url):
            raise ConfigError("The scripted model runs only on this machine. Unset ROUNDTABLE_SCRIPTED.")
        for model in sorted({models.default, models.moderator, models.triage} & self.catalog().models()):
            self.locate(model)

    def unpriced(self) -> list[str]:
        """The faults of persona and format files that do not stop the start."""
        return [str(problem) for problem in self.catalog().problems() if isinstance(problem, Unpriced)]


def load(environ: Mapping[str, str] = os.environ) -> Settings:
    """Read the environment, `./.env`, the config and the files beside it. Any fault in them is a ConfigError."""
    env = read_env(environ, Path.cwd() / ".env")
    document = Document(env.config or Path.cwd() / "config.yaml")
    folder = document.path.parent
    if not os.path.lexists(document.path) and (folder / "config.yml").exists():
        raise ConfigError("config.yml is not read. Rename it to config.yaml.")
    config = document.yaml(Config) if os.path.lexists(document.path) else Config()
    for key in ("default", "moderator", "triage"):
        priced(config.models, getattr(config.models, key), document, ("models", key))
    settings = Settings(env, _with_whole_paths(config, folder), folder)
    if problems := [str(each) for each in settings.catalog().problems() if not isinstance(each, Unpriced)]:
        raise ConfigError("\n".join(problems))
    _check_references(settings.config, settings.catalog(), document)
    return settings


def configured_company(catalog: Catalog, name: str) -> Company:
    """The profile that the config chose. Only the config may give a path."""
    return read_company(Path(name)) if Path(name).is_absolute() else catalog.companies.find(name)


def _with_whole_paths(config: Config, folder: Path) -> Config:
    def whole(path: str | Path) -> Path:
        return folder / os.path.expanduser(str(path).replace("\\", "/"))  # noqa: PTH111 (this one never raises)

    def company(name: str | None) -> dict[str, str | None]:
        return {"company": str(whole(name)) if name and set(name) & set("./\\") else name}

    channels = {key: each.model_copy(update=company(each.company)) for key, each in config.channels.items()}
    documents = config.documents and whole(config.documents)
    return config.model_copy(update={"documents": documents, "channels": channels, **company(config.company)})


def _check_references(config: Config, catalog: Catalog, document: Document) -> None:
    """Whatever the config names must exist now, not when somebody first asks a question."""

    @contextmanager
    def at(*keys: str | int) -> Iterator[None]:
        try:
            yield
        except ConfigError as error:
            raise document.error(keys, str(error)) from None

    with at("debate", "format"):
        catalog.formats.find(config.debate.format)
    if config.company:
        with at("company"):
            configured_company(catalog, config.company)
    if config.documents and not config.documents.is_dir():
        raise document.error(("documents",), f"There is no folder at {config.documents}. Create it or fix the path.")
    for channel, defaults in config.channels.items():
        here: Keys = ("channels", channel)
        with at(*here, "format"):
            catalog.formats.find(defaults.format or config.debate.format)
        if defaults.company:
            with at(*here, "company"):
                configured_company(catalog, defaults.company)
        with at(*here, "panel"):
            if len({catalog.personas.find(name).persona.id for name in defaults.panel}) > MAX_PANEL:
                raise ConfigError(f"A panel has at most {MAX_PANEL} seats. Remove some.")
        if (defaults.budget or 0) > config.budget.debate_usd:
            raise document.error((*here, "budget"), "This may only lower budget.debate_usd. Raise that, or lower this.")
        if 0 < len(set(defaults.decider)) < config.approval.quorum:
            raise document.error((*here, "decider"), f"approval.quorum needs {config.approval.quorum}. Name more.")
    known = {persona.id for persona in catalog.everyone()}
    for label, server in config.mcp.items():
        for name in server.personas:
            if squashed(name) not in map(squashed, known):
                message = f"There is no persona with the id {name}. {suggest(name, known)}"
                raise document.error(("mcp", label, "personas"), message)
