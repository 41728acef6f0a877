"""The kinds of value that config, persona and format files share."""

import re
from typing import Annotated, Any
from urllib.parse import urlsplit

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator
from pydantic_core import PydanticCustomError

from roundtable.config.errors import suggest
from roundtable.debate.setup import MAX_ROUNDS

NO = ("", "false", "no", "off", "0", "none")


class Section(BaseModel):
    """Keys with values. An unknown key is an error, and so is an empty one whose default would then apply unseen."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, data: Any) -> Any:
        if not isinstance(data, dict | None):
            return data
        given = {}
        for key, value in (data or {}).items():
            if key not in cls.model_fields:
                context = {"key": key, "fix": cls._home_of(key)}
                raise PydanticCustomError("unknown_key", "Unknown key. {fix}", context)
            default = cls.model_fields[key].default
            if value is not None or (default and isinstance(default, str | int | float)):
                given[key] = value
        return given

    @classmethod
    def _home_of(cls, key: str) -> str:
        for name, field in cls.model_fields.items():
            if isinstance(field.default, Section) and key in type(field.default).model_fields:
                return f"Indent it under `{name}:`."
        if re.search(r"(token|api_?key|secret|redis_url)$", key, re.IGNORECASE):
            return "Secrets come only from the environment: move it to .env."
        return suggest(key, cls.model_fields)


def matching(pattern: str, fix: str) -> AfterValidator:
    def check(value: str) -> str:
        if not re.fullmatch(pattern, value):
            raise ValueError(fix)
        return value

    return AfterValidator(check)


def web_address(value: str) -> str:
    try:
        parts = urlsplit(value)
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and " " not in value
    except ValueError:
        valid = False
    if not valid:
        raise ValueError("This must be a web address, such as http://127.0.0.1:8080.")
    return value


def _split(value: object) -> object:
    return [item.strip() for item in value.split(",") if item.strip()] if isinstance(value, str) else value


Commas = BeforeValidator(_split)  # `a, b` is as good as `[a, b]`
AnyCase = BeforeValidator(lambda value: value.lower() if isinstance(value, str) else value)

Amount = Annotated[float, Field(ge=0, le=1_000_000_000, allow_inf_nan=False)]
Count = Annotated[int, Field(ge=0, le=1_000_000_000)]
Rounds = Annotated[int, Field(ge=1, le=MAX_ROUNDS)]
Names = Annotated[tuple[str, ...], Commas]
Url = Annotated[str, AfterValidator(web_address)]
