"""The form of `/roundtable setup`. An input's id is its part, its scope and, for a persona, that persona's id."""

from pathlib import Path

from roundtable.config.catalog import Catalog
from roundtable.config.schema import ChannelDefaults, Config
from roundtable.config.team import MAX_PERSONAS, OwnPersona, Profile, Team
from roundtable.slack.blocks import Block, context, field, mentions, plain, section
from roundtable.slack.text import literal

HERE, EVERYWHERE = "channel", "workspace"  # as a Team names them
MAX_CHARS = 3_000  # Slack's limit for an input
REMOVE = {"text": plain("Remove this persona"), "value": "remove"}
SHARE = {"text": plain("For the whole workspace"), "value": EVERYWHERE}
EXAMPLE = "We are 14 people who make bicycle bags. €1.2m a year, no debt. Anything over €5,000 needs both founders."


def blocks(team: Team, config: Config, files: Catalog, channel: str, *, admin: bool) -> list[Block]:
    """Only an admin gets inputs for what is the workspace's."""
    shared = team.workspace
    found = [
        *section("*Who we are*", "What you do, your size, your money and your rules. The panel reads it every time."),
        *_profile(
            HERE, "In this channel", team.channel.profile, config.channels.get(channel, ChannelDefaults()).company
        ),
    ]
    if admin:
        found += _profile(EVERYWHERE, "In the whole workspace", shared.profile, config.company)
        found += context("It serves every channel that has none of its own, also those with guests.")
    elif config.company or shared.profile:
        found += context("If this is left empty, the workspace's profile applies, which an admin keeps.")
    found += section("*Our personas*", "The moderator seats one when it suits the question, or you do with `panel:`.")
    for scope, personas in ((HERE, team.channel.personas), (EVERYWHERE, shared.personas * admin)):
        for persona in personas:
            found += _persona(scope, persona, admin=admin)
            if files.is_taken(persona.name):
                found += context(f":warning: Not in use: a file now defines {literal(persona.name)}, and files win.")
    if shared.personas and not admin:
        found += context(f"From the workspace's admins: {literal(', '.join(each.name for each in shared.personas))}")
    return found + (_persona(HERE, None, admin=admin) if admin or len(team.channel.personas) < MAX_PERSONAS else [])


def _profile(scope: str, label: str, profile: Profile | None, configured: str | None) -> list[Block]:
    text = _text(f"profile:{scope}:", label, profile.text if profile else "", EXAMPLE)
    if configured:
        wins = f"{label}, config.yaml sets the profile to `{literal(Path(configured).stem)}`, and that wins."
        return [text] * bool(profile) + context(f":warning: {wins} To use this form, an admin removes it there.")
    return [text, *context(f"Last changed by {mentions([profile.by])}. Empty it to remove it." if profile else "")]


def _persona(scope: str, persona: OwnPersona | None, *, admin: bool) -> list[Block]:
    key, now = f"{scope}:{persona.id if persona else ''}", persona or OwnPersona(name="", prompt="")
    options = [SHARE] * admin + [REMOVE] * bool(persona)
    ticks = {"type": "checkboxes", "options": options} | ({"initial_options": [SHARE]} if scope == EVERYWHERE else {})
    return [
        _text(f"name:{key}", f"Persona: {now.name}" if persona else "New persona", now.name, "Its name", most=60),
        _text(f"icon:{key}", "Its emoji", now.icon, "Its name in Slack, such as bike", most=100),
        _text(f"prompt:{key}", "Who it is", now.prompt, "You run our workshop. You care about… You distrust…"),
        *[field(f"ticks:{key}", "Options", ticks)] * bool(options),
    ]


def _text(name: str, label: str, initial: str, placeholder: str, most: int = MAX_CHARS) -> Block:
    element = {"type": "plain_text_input", "multiline": most == MAX_CHARS, "max_length": most}
    element |= {"placeholder": plain(placeholder, 150)} | ({"initial_value": initial} if initial else {})
    return field(name, label, element)
