"""`roundtable init`: the files that a first run in a real workspace starts from."""

import json
from pathlib import Path
from urllib.parse import quote

import click

from roundtable.config.errors import ConfigError
from roundtable.root import ROOT
from roundtable.slack.manifest import manifest

ENV_EXAMPLE = """\
# Copy this file to .env and fill it in. Keep .env out of version control.

# OAuth & Permissions, after installing the app. It starts with xoxb-.
SLACK_BOT_TOKEN=
# Basic Information, App-Level Tokens, with the scope connections:write. It starts with xapp-.
SLACK_APP_TOKEN=
# Instead of SLACK_APP_TOKEN, to receive events over HTTP: Basic Information, Signing Secret.
SLACK_SIGNING_SECRET=

ANTHROPIC_API_KEY=
# Only for a key that is not tied to one workspace.
ANTHROPIC_WORKSPACE_ID=
# Only for another server that speaks the Messages API.
ANTHROPIC_BASE_URL=

# Leave it empty, and `roundtable up` runs a Redis of its own.
REDIS_URL=
"""


@click.command()
def init() -> None:
    """Write config.yaml, .env.example and the Slack manifest here. Nothing is overwritten."""
    _write("config.yaml", (ROOT / "config.yaml").read_text("utf-8"))
    _write(".env.example", ENV_EXAMPLE)
    _write("slack-manifest.json", json.dumps(manifest(), indent=2) + "\n")
    encoded = quote(json.dumps(manifest(), separators=(",", ":")), safe="")
    click.echo(
        f"\n1. Create the Slack app, then install it to your workspace:\n\n"
        f"https://api.slack.com/apps?new_app=1&manifest_json={encoded}\n\n"
        "2. Copy .env.example to .env and fill in the tokens.\n"
        "3. Run `roundtable up`."
    )


def _write(name: str, text: str) -> None:
    try:
        with Path(name).open("x", encoding="utf-8") as file:
            file.write(text)
    except FileExistsError:
        click.echo(f"Kept {name}, which is already here.")
    except OSError as error:
        raise ConfigError(f"{name} cannot be written: {error.strerror}. Run this in a folder of your own.") from None
    else:
        click.echo(f"Wrote {name}.")
