"""The `roundtable` command."""

from importlib import import_module
from typing import Any

import click

from roundtable.config.errors import ConfigError

# Each command's module and summary. A module is imported only to run its command, so that `--help` is quick.
COMMANDS = {
    "up": ("up", "Run the bot and workers, or the sandbox if Slack is not set up."),
    "init": ("init", "Write config.yaml, .env.example and the Slack manifest."),
    "check": ("check", "Validate the config, personas and formats."),
    "doctor": ("doctor", "Check the tokens, scopes, models, Redis and workers."),
    "ask": ("ask", "Run a debate in the terminal."),
    "stop-all": ("admin", "Stop every debate and refuse new ones."),
    "resume-all": ("admin", "Allow debates again."),
    "export": ("admin", "Write out every decision."),
    "audit": ("admin", "Write out the audit trail."),
}


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = getattr(
            import_module(f"{__name__}.{COMMANDS[cmd_name][0]}"), cmd_name.replace("-", "_")
        )
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, summary) for name, (_, summary) in COMMANDS.items()])

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except ConfigError as error:
            click.echo(str(error), err=True)
            ctx.exit(2)


@click.group(cls=Commands)
@click.version_option(package_name="slack-roundtable")
def main() -> None:
    """AI personas debate your question in a Slack thread; people steer, stop and decide."""
