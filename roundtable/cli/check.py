"""`roundtable check`: every setting and file, validated offline."""

import click

from roundtable.config.settings import load


@click.command()
def check() -> None:
    """Validate the config, personas and formats, and print the effective config as JSON."""
    settings = load()
    catalog = settings.catalog()
    click.echo(settings.config.model_dump_json(indent=2))
    for kind, found in (("Personas", catalog.personas), ("Formats", catalog.formats), ("Companies", catalog.companies)):
        click.echo(f"{kind}: {', '.join(found)}", err=True)
