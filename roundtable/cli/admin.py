"""The commands that act on what is stored: `stop-all`, `resume-all`, `export` and `audit`."""

import json

import click

from roundtable.config.settings import load
from roundtable.engine import engine_for
from roundtable.madr import madr
from roundtable.record import record_of
from roundtable.store.debates import NewerRecordError


@click.command("stop-all")
def stop_all() -> None:
    """Stop every debate and refuse new ones, until resume-all."""
    with engine_for(load()) as (engine, _):
        stopped = engine.stop_all()
    click.echo(f"Debates stopped: {len(stopped)}. No call is made until `roundtable resume-all`.")


@click.command("resume-all")
def resume_all() -> None:
    """Allow debates again after stop-all."""
    with engine_for(load()) as (engine, _):
        was_halted = engine.resume_all()
    click.echo(
        "Debates are allowed again. Stopped ones wait for their Resume button."
        if was_halted
        else "Nothing was stopped."
    )


@click.command()
@click.option("--markdown", is_flag=True, help="Write decision records in Markdown instead of JSON Lines.")
def export(markdown: bool) -> None:
    """Write out every debate that reached a brief, with what people decided."""
    unreadable = []
    with engine_for(load()) as (engine, _):
        for debate_id in engine.debates.last_active():
            try:
                debate = engine.debates.get(debate_id)
            except NewerRecordError as error:
                unreadable.append(str(error))
                continue
            if debate and debate.briefs:
                record = record_of(debate)
                click.echo(madr(record) if markdown else record.model_dump_json(ensure_ascii=True))
    if unreadable:
        raise click.ClickException("\n".join(unreadable))


@click.command()
@click.argument("debate", required=False)
def audit(debate: str | None) -> None:
    """Write the audit trail of one debate, or of all that are stored, as JSON Lines."""
    with engine_for(load()) as (engine, _):
        if debate and not engine.debates.audit(debate):
            raise click.UsageError("No debate has that id. Run `roundtable audit` alone to see them all.")
        for debate_id in [debate] if debate else engine.debates.last_active():
            for line in engine.debates.audit(debate_id):
                click.echo(json.dumps({"debate": debate_id, **line}))
