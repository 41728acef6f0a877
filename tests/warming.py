"""Work that every process of the product does at its start or in its first debate, done once for all the tests."""

import asyncio
from importlib import import_module
from pathlib import Path

from babel.numbers import get_decimal_symbol

from roundtable.config.catalog import Catalog
from roundtable.config.files import Document
from roundtable.config.schema import Config
from roundtable.config.servers import Server
from roundtable.llm.port import Request, Text
from roundtable.llm.providers import connect
from roundtable.panel.build import TEMPLATES
from roundtable.panel.shapes import AT_THE_TABLE
from roundtable.sandbox.model import LocalModel
from roundtable.sandbox.model.rules import API_KEY
from roundtable.sandbox.model.script import script

MODULES = [
    "bot.main",
    "workers.main",
    "roundtable.record.word",
    "roundtable.sandbox.launch",
    *(f"roundtable.cli.{name}" for name in ("admin", "ask", "doctor", "live", "up")),
]


def parse_each_text_once():
    """Every load of the settings reads and checks the built-in personas. Only their YAML's syntax tree is kept."""
    trees, parse = {}, Document._compose

    def remembered(document, text):
        if text not in trees:
            trees[text] = parse(document, text)
        return trees[text]

    Document._compose = remembered


def warm_up():
    """Import everything, and build what is built on first use. It leaves no thread behind."""
    for module in MODULES:
        import_module(module)
    parse_each_text_once()
    Catalog(Config(), Path(__file__).parent)
    get_decimal_symbol("en")  # Babel loads a locale at its first use
    for name in TEMPLATES.list_templates(["j2"]):
        TEMPLATES.get_template(name)
    with LocalModel(script) as model:
        asyncio.run(_call(model))


async def _call(model):
    """The SDK imports its transport, and builds the model of each event, in its first call."""
    name, shape = Config().models.default, AT_THE_TABLE[0]
    request = Request("frame", name, [], [Text("Should we?")], shape, max_tokens=1_000, among=AT_THE_TABLE)
    provider = connect(Server("anthropic", base_url=model.url, api_key=API_KEY))
    await provider.count(name, "Should we?")
    await provider.stream(name, request, lambda usage: None)
