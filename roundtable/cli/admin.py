"""The commands that act on what is stored: `stop-all`, `resume-all`, `export` and `audit`."""

import json
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import click

from roundtable.config.settings import load
from roundtable.engine import Engine, engine_for
from roundtable.record import record_of
from roundtable.record.madr import madr
from roundtable.store import connect, explained, keys
from roundtable.store.debates import NewerRecordError
from roundtable.store.ledger import NOT_HALTED, RESUMED


@contextmanager
def _store(if_it_fails: str = "") -> Iterator[Engine]:
    """Run from the wrong folder, a command would act on another Redis and seem to have worked. So it says which."""
    settings = load()
    with engine_for(settings) as (engine, _), explained(if_it_fails):
        if not settings.env.redis_url and not engine.agenda.has_workers(keys.SLACK):
            click.echo(
                f"Warning: no Slack worker uses this Redis, the embedded one in {settings.env.data}. If Roundtable is "
                "running, run this again in its folder, or with its REDIS_URL.",
                err=True,
            )
        yield engine


@contextmanager
def _stores(if_it_fails: str = "") -> Iterator[list[Engine]]:
    """A sandbox that is running has a Redis of its own, and with a real key it spends too."""
    from roundtable.sandbox.launch import running

    with _store(if_it_fails) as engine, ExitStack() as stack:
        engines = [engine]
        if url := running(load()).get("REDIS_URL"):
            click.echo("This also applies to the sandbox that is running.", err=True)
            engines.append(Engine(stack.enter_context(connect(url)), engine.ledger.budget))
        yield engines


@click.command("stop-all")
def stop_all() -> None:
    """Stop every debate and refuse new ones, until resume-all."""
    with _stores("Debates may not have been stopped. Run this again once that is fixed, or stop the workers.") as each:
        stopped = [debate for engine in each for debate in engine.stop_all()]
    click.echo(f"Debates stopped: {len(stopped)}. No call is made until `roundtable resume-all`.")


@click.command("resume-all")
def resume_all() -> None:
    """Allow debates again after stop-all."""
    with _stores() as each:
        resumed = [engine.resume_all() for engine in each]
    click.echo(RESUMED if any(resumed) else NOT_HALTED)


@click.command()
@click.option("--markdown", is_flag=True, help="Write decision records in Markdown instead of JSON Lines.")
def export(markdown: bool) -> None:
    """Write out every debate that reached a brief, with what people decided."""
    unreadable = []
    with _store() as engine:
        for debate_id in engine.debates.last_active():
            try:
                debate = engine.debates.get(debate_id)
            except NewerRecordError as error:
                unreadable.append(str(error))
                continue
            if debate and debate.outcome.briefs:
                record = record_of(debate)
                click.echo(madr(record) if markdown else record.model_dump_json(ensure_ascii=True))
    if unreadable:
        raise click.ClickException("\n".join(unreadable))


@click.command()
@click.argument("debate", required=False)
def audit(debate: str | None) -> None:
    """Write the audit trail of one debate, or of all, erased ones too, as JSON Lines."""
    with _store() as engine:
        if debate and not engine.debates.audit(debate):
            raise click.UsageError("No debate has that id. Run `roundtable audit` alone to see them all.")
        for debate_id in [debate] if debate else engine.debates.audited():
            for line in engine.debates.audit(debate_id):
                click.echo(json.dumps({"debate": debate_id, **line}))
