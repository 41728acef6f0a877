"""Where `bot/`, `workers/`, `personas/` and `config.yaml` are, and how the bot and a worker start from there.

They are at the top of a checkout. The wheel has them inside this package, so that it takes none of those names from a
program that uses `ask`. Only a process that is ours alone puts them on its path.
"""

import gc
import sys
from importlib import import_module
from pathlib import Path
from types import ModuleType

_PACKAGE = Path(__file__).resolve().parent
ROOT = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent


def load(module: str) -> ModuleType:
    sys.path.insert(0, str(ROOT))
    return import_module(module)


def run(module: str) -> None:
    gc.set_threshold(20_000)  # imports make little garbage, and looking for it would take a quarter of the start
    load(module).main()


def bot() -> None:
    run("bot.main")


def worker() -> None:
    run("workers.main")


if __name__ == "__main__":
    run(sys.argv.pop(1))
