"""Labels, numbers and dates in the asker's language. The phrases are in catalogue.toml, under their English."""

import tomllib
from dataclasses import dataclass
from datetime import date
from functools import cache
from importlib.resources import files
from zoneinfo import ZoneInfo

from babel import Locale
from babel.dates import format_date, format_datetime
from babel.numbers import format_currency, get_decimal_symbol

from roundtable.debate.state import Debate

ENGLISH = "en"


@dataclass(frozen=True)
class Language:
    """Call it with a phrase and its values. A phrase that has no translation stays English."""

    code: str = ENGLISH

    def __call__(self, phrase: str, **values: object) -> str:
        translated = phrase if self.code == ENGLISH else catalogue().get(phrase, {}).get(self.code, phrase)
        return translated.format(**values)

    @property
    def decimal_mark(self) -> str:
        return get_decimal_symbol(self.code)

    def usd(self, amount: float) -> str:
        return f"${amount:.2f}" if self.code == ENGLISH else format_currency(amount, "USD", locale=self.code)

    def day(self, day: str) -> str:
        when = date.fromisoformat(day)
        return format_date(when, "d MMMM y", "en") if self.code == ENGLISH else format_date(when, "long", self.code)

    def moment(self, seconds: float, zone: str) -> str:
        clock = format_datetime(seconds, "EEEE HH:mm", ZoneInfo(zone), self.code)
        day = self.day(format_datetime(seconds, "yyyy-MM-dd", ZoneInfo(zone), "en"))
        return f"{clock}, {day} ({zone.rpartition('/')[2].replace('_', ' ')})"


def of(debate: Debate) -> Language:
    return named(debate.panel.language)


@cache
def named(name: str) -> Language:
    """The catalogue's language that a name such as "Brazilian Portuguese" means, or else English."""
    if not name or name == "English":
        return Language()
    codes = sorted({code for translations in catalogue().values() for code in translations})
    known = (code for code in codes if Locale("en").languages.get(code, code).casefold() in name.casefold())
    return Language(next(known, ENGLISH))


@cache
def catalogue() -> dict[str, dict[str, str]]:
    return tomllib.loads(files(__package__).joinpath("catalogue.toml").read_text("utf-8"))
