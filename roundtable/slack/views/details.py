"""What the brief leaves out: every vote and move, every assumption, people's points, and each claim with its source."""

from roundtable.debate import position
from roundtable.debate.brief import Brief
from roundtable.debate.intents import without_label
from roundtable.debate.state import Debate
from roundtable.debate.transcript import Claim, Point
from roundtable.record import language, wording
from roundtable.slack.blocks import Block, context, modal, plain, section
from roundtable.slack.text import escape, literal
from roundtable.slack.views import brief
from roundtable.slack.views.prose import author, name, prose, short, votes


def details(debate: Debate, version: Brief) -> Block:
    _, tally = language.of(debate), version.tally
    grades = {
        "sourced": _("sourced"),
        "calculated": _("calculated"),
        "estimate": _("estimate"),
        "opinion": _("opinion"),
    }
    spoken = [claim for turn in debate.transcript.spoken if turn.round <= version.rounds for claim in turn.claims]
    in_brief = {(claim.figure, claim.quote, claim.working) for claim in version.summary.claims if claim.figure}
    spoken = [claim for claim in spoken if (claim.figure, claim.quote, claim.working) not in in_brief]
    claims = {(claim.text.casefold(), claim.source): claim for claim in (*version.summary.claims, *spoken)}
    final = dict.fromkeys(tally.abstained, _("abstained")) | tally.final
    parts = {
        _("Objection"): [
            f"<@{each.user}>" + (f": {short(without_label(each.point.text), 1_000)}" if each.point else "")
            for each in position.objections(debate, version)
        ],
        _("Deadline"): [prose(debate, version.summary.deadline)] if version.summary.deadline else [],
        _("Options"): [f"{letter}: {literal(label)}" for letter, label in version.options.items()],
        _("Blind vote {blind} → final {final}", blind=votes(tally.blind), final=votes(tally.final)): [
            f"{literal(persona.label)}: {tally.blind.get(persona.id, '–')} → {final.get(persona.id, '–')}"
            + f" · {literal(persona.subject)}" * bool(persona.subject)
            for persona in debate.panel.personas
        ],
        _("Who moved, and why"): [
            f"{name(debate, move.persona)}, {move.before} → {move.after}: {prose(debate, move.because) or '–'}"
            for move in tally.moves
        ],
        _("People's points"): [
            f"{author(point)}: {short(point.text, 300)} {_handling(version, point, _)}"
            for point in debate.transcript.points
            if point.after <= version.version and not point.objects
        ],
        _("Questions and answers"): [
            f"{author(each)}: {short(each.question, 300) or '–'} → "
            f"{name(debate, each.persona)}: {short(each.answer, 300)}"
            for each in debate.outcome.follow_ups
        ],
        _("From the team"): [prose(debate, line) for line in version.summary.team],
        _("Choose otherwise if"): [prose(debate, line) for line in version.summary.otherwise],
        _("Not checked"): [prose(debate, line) for line in wording.assumptions(version, _)],
        _("Evidence, graded by code"): [
            f"_{grades[claim.grade]}_ · {prose(debate, claim.text)} {_basis(claim, _)}" for claim in claims.values()
        ],
    }
    stands = brief.decided(debate, version, _) if version.decision else brief.dismissed(debate, _)
    blocks = section(*brief.fate(debate, version, _), stands) + [
        block for title, lines in parts.items() if lines for block in section(f"*{title}*", *(f"• {x}" for x in lines))
    ]
    hint = _("The transcript is the thread itself. Reply `export` there for a copy, or `why` for who spoke when.")
    return modal(
        _("Details"), [*blocks[:99], *context(wording.cost(debate, version.cost_usd, _), hint)], close=plain(_("Close"))
    )


def _handling(version: Brief, point: Point, _: language.Language) -> str:
    if point.retracted:
        return _("(withdrawn)")
    if point.after == version.version:
        return _("(after the brief)")
    return _("(discussed)") if point.number in version.summary.answered else _("(not dealt with)")


def _basis(claim: Claim, _: language.Language) -> str:
    source = f"<{escape(claim.link)}|{literal(claim.source)}>" if claim.link else literal(claim.source)
    parts = (
        claim.working and f"= {literal(claim.working)}",
        claim.quote and f"“{literal(claim.quote)}”",
        source and f"[{source}]",
        _("(transcribed by a model)") * claim.by_model,
        _("(a model found this to be for another thing or period)") * (claim.meaning == "other"),
    )
    return " ".join(filter(None, parts))
