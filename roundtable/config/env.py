"""The settings that come from the environment and from `.env`. They hold the secrets, so no value is ever shown."""

import io
import ipaddress
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from dotenv.parser import parse_stream
from platformdirs import user_data_path
from rapidfuzz.distance import OSA

from roundtable.config.errors import ConfigError
from roundtable.config.fields import NO, web_address
from roundtable.config.files import error_at, read_text, shown

SLACK_API = "https://slack.com/api/"


@dataclass(frozen=True)
class Env:
    slack_bot_token: str | None = field(default=None, repr=False)
    slack_app_token: str | None = field(default=None, repr=False)
    slack_signing_secret: str | None = field(default=None, repr=False)
    anthropic_api_key: str | None = field(default=None, repr=False)
    anthropic_base_url: str | None = field(default=None, repr=False)
    anthropic_workspace_id: str | None = None
    redis_url: str | None = field(default=None, repr=False)
    slack_api_url: str = field(default=SLACK_API, repr=False)
    config: Path | None = None
    data: Path = field(default_factory=lambda: user_data_path("roundtable", appauthor=False))
    http: str = "127.0.0.1:3000"
    metrics: str | None = None
    log_level: str = "INFO"
    sandbox: bool = False
    scripted: bool = False
    variables: Mapping[str, str] = field(default_factory=dict, repr=False)

    @property
    def has_slack(self) -> bool:
        secrets = (self.slack_bot_token, self.slack_app_token, self.slack_signing_secret)
        return any(secrets) or self.slack_api_url != SLACK_API

    def secret(self, name: str) -> str | None:
        """The value of a variable that the config names."""
        return self.variables.get(name)

    def require_slack(self, listening: bool = True) -> None:
        """Refuse to go on without what it takes to post to Slack and, if `listening`, to hear from it."""
        bot, app = self.slack_bot_token or "", self.slack_app_token or ""
        if bot.startswith("xapp-") and app.startswith("xoxb-"):
            raise ConfigError("SLACK_BOT_TOKEN and SLACK_APP_TOKEN are swapped: the bot token is the one with xoxb-.")
        if not bot.startswith("xoxb-"):
            raise ConfigError(
                f"SLACK_BOT_TOKEN is {'not a bot token' if bot else 'not set'}. In .env, set it to the token that "
                "starts with xoxb-, from OAuth & Permissions in your Slack app."
            )
        if listening and not (app.startswith("xapp-") if app else self.slack_signing_secret):
            raise ConfigError(
                f"SLACK_APP_TOKEN is {'not an app-level token' if app else 'not set'}. In .env, set it to the token "
                "that starts with xapp-, from Basic Information in your Slack app. To receive events over HTTP "
                "instead, set only SLACK_SIGNING_SECRET."
            )
        if self.scripted and not is_loopback(self.slack_api_url):
            raise ConfigError("The scripted model never runs in a real workspace. Unset ROUNDTABLE_SCRIPTED.")


def is_loopback(url: str | None) -> bool:
    host = urlsplit(url or "").hostname or ""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _token(value: str) -> str:
    if not re.fullmatch(r"[!#-&(-~]+", value):
        raise ValueError("This has a space, a quote or an unusual character in it. Paste it again, on its own.")
    return value


def _redis(value: str) -> str:
    if not value.startswith(("redis://", "rediss://", "unix://")):
        raise ValueError("This must start with redis://, rediss:// or unix://, as in redis://127.0.0.1:6379/0.")
    return value


def _address(value: str) -> str:
    match = re.fullmatch(r"(?:[\w.-]+|\[[0-9a-fA-F:]+\]):([0-9]{1,5})", value)
    if not match or int(match[1]) > 65535:
        raise ValueError("This must be a host and a port, such as 127.0.0.1:3000.")
    return value


def _level(value: str) -> str:
    if value.upper() not in ("DEBUG", "INFO", "WARNING", "ERROR"):
        raise ValueError("This must be debug, info, warning or error.")
    return value.upper()


def _config_file(value: str) -> Path:
    path = Path(value).expanduser().absolute()
    if not path.is_file():
        raise ValueError(f"There is no file at {path}. Correct the path, or unset this to use ./config.yaml.")
    return path


# Each variable fills the field of the same name, less any ROUNDTABLE_ in front.
READERS: dict[str, Callable[[str], object]] = {
    "SLACK_BOT_TOKEN": _token,
    "SLACK_APP_TOKEN": _token,
    "SLACK_SIGNING_SECRET": _token,
    "SLACK_API_URL": lambda value: web_address(value).rstrip("/") + "/",
    "ANTHROPIC_API_KEY": _token,
    "ANTHROPIC_BASE_URL": web_address,
    "ANTHROPIC_WORKSPACE_ID": _token,
    "REDIS_URL": _redis,
    "ROUNDTABLE_CONFIG": _config_file,
    "ROUNDTABLE_DATA": lambda value: Path(value).expanduser().absolute(),
    "ROUNDTABLE_HTTP": _address,
    "ROUNDTABLE_METRICS": _address,
    "ROUNDTABLE_LOG_LEVEL": _level,
    "ROUNDTABLE_SANDBOX": lambda value: value.lower() not in NO,
    "ROUNDTABLE_SCRIPTED": lambda value: value.lower() not in NO,
}


def read_env(environ: Mapping[str, str], dotenv: Path) -> Env:
    """The environment wins over the file, and an empty variable is as good as none."""
    found = _read_dotenv(dotenv) if dotenv.is_file() else {}
    found |= {name: (value.strip(), "The environment") for name, value in environ.items() if value.strip()}
    fields = {}
    for name, read in READERS.items():
        if name in found:
            value, origin = found[name]
            try:
                fields[name.removeprefix("ROUNDTABLE_").lower()] = read(value)
            except (ValueError, RuntimeError) as error:
                raise ConfigError(f"{origin}: {name}: {error}") from None
    return Env(**fields, variables={name: value for name, (value, _) in found.items()})  # type: ignore[arg-type]


def _read_dotenv(path: Path) -> dict[str, tuple[str, str]]:
    """Each value in the file, with where it was found."""
    found = {}
    for binding in parse_stream(io.StringIO(read_text(path))):
        name, text = binding.key, binding.original.string
        line = binding.original.line + text.count("\n", 0, len(text) - len(text.lstrip()))
        if binding.error or (name and (binding.value is None or not re.fullmatch(r"[\w.-]+", name))):
            raise error_at(path, line, "Write one NAME=value on a line, close any quote, and start comments with #.")
        if not name or not (value := (binding.value or "").strip()):
            continue
        # A mistyped name would otherwise start the sandbox or the embedded Redis without a word.
        meant = next((known for known in READERS if OSA.distance(name.upper(), known) <= 1), name)
        if name not in READERS and meant != name and not name.startswith(meant):
            raise error_at(path, line, f"{name} is not a setting. Did you mean {meant}?")
        found[name] = (value, f"{shown(path)}, line {line}")
    return found
