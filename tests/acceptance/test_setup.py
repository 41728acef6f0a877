"""`/roundtable setup`: a team says who it is, and adds its own personas."""

import pytest

from roundtable.sandbox.slack import ADMIN, COLLEAGUE, YOU
from roundtable.store import keys
from tests.world import ONE_ROUND, until

CONFIG = ONE_ROUND
HERE, EVERYWHERE = "profile:channel:", "profile:workspace:"
BAKER = {"name:channel:": "Head Baker", "icon:channel:": "bread", "prompt:channel:": "You mind the ovens."}


@pytest.fixture(autouse=True)
def _nothing_written(world):
    world.engine.redis.delete(keys.TEAMS, keys.audit(keys.SETUP))


def form(world, user=YOU, channel=None):
    world.slack.command("setup", user=user, channel=channel or world.channel)
    return world.slack.views[-1]


def save(world, values, user=YOU, channel=None):
    view = form(world, user, channel)
    return world.whisper_after(lambda: world.slack.submit(view, values), user).shown


def framed(world, text="Should we open on Sundays?", channel=None):
    thread = world.ask(text, channel=channel)
    thread.brief()
    return thread.asked("frame")[0].text


def offers(world):
    return [each for each in world.slack.ephemerals() if each.channel == world.channel and "Set up…" in each.buttons]


def test_a_channel_has_its_own_profile_or_else_the_workspaces_and_the_audit_holds_no_words(world):
    other = world.slack.add_channel("other", bot_is_member=True)
    assert "Saved the channel's profile" in save(world, {HERE: "We are nine bakers."})
    assert "Saved the workspace's profile" in save(world, {EVERYWHERE: "We are a food group."}, ADMIN, other)
    here, there = framed(world), framed(world, channel=other)
    assert ["bakers" in here, "food group" in here, "bakers" in there, "food group" in there] == [1, 0, 0, 1]
    assert "bakers" not in framed(world, "company:startup Should we open on Sundays?")
    assert "Removed the channel's profile" in save(world, {HERE: ""}, COLLEAGUE)
    assert "food group" in framed(world)
    audit = world.engine.debates.audit(keys.SETUP)
    assert [(line["user"], line["scope"], line["change"]) for line in audit] == [
        (YOU, "channel", "saved"),
        (ADMIN, "workspace", "saved"),
        (COLLEAGUE, "channel", "removed"),
    ]
    assert "bakers" not in str(audit)
    assert not offers(world)


def test_a_guest_gets_no_form_and_only_an_admin_gets_the_workspaces_part(world):
    guest = world.slack.add_user("Guest", guest=True)
    refusal = world.whisper_after(lambda: world.slack.command("setup", user=guest, channel=world.channel), guest)
    assert "Only a full member" in refusal.shown
    assert ["whole workspace" in str(form(world, user).blocks) for user in (YOU, ADMIN)] == [False, True]


def test_only_the_first_brief_offers_it_and_only_to_the_asker(world):
    world.ask().settled()
    (offer,) = until(lambda: offers(world))
    world.ask(user=COLLEAGUE).settled()
    assert [each.only_for for each in offers(world)] == [YOU]
    world.slack.press(offer, "Set up…")
    world.slack.submit(world.slack.views[-1], {HERE: "We are nine bakers."})
    assert world.engine.teams.of(world.channel).channel.profile.text == "We are nine bakers."


def test_a_persona_is_added_seated_edited_shared_and_removed(world):
    other = world.slack.add_channel("other", bot_is_member=True)
    save(world, BAKER)
    thread = world.ask("format:panel panel:head-baker,finance Should we open on Sundays?")
    thread.brief()
    assert ("Head Baker (AI)", ":bread:") in [(post.username, post.icon) for post in thread.turns]
    assert "You mind the ovens." in thread.asked("opening")[0].text
    assert ["head-baker" in framed(world, "format:panel Open on Sundays?", at) for at in (None, other)] == [True, False]

    save(world, {"name:channel:head-baker": "Baker", "ticks:channel:head-baker": ["workspace"]}, ADMIN)
    assert [(each.id, each.prompt) for each in world.engine.teams.of(other).personas] == [
        ("baker", "You mind the ovens.")
    ]
    assert "From the workspace's admins: Baker" in form(world).shown
    assert "Removed the workspace's persona" in save(world, {"ticks:workspace:baker": ["workspace", "remove"]}, ADMIN)
    assert not world.engine.teams.of(world.channel).personas


@pytest.mark.parametrize(
    ("part", "value", "fix"),
    [
        ("name", "finance", "built in or in a file"),
        ("name", "CFO", "built in or in a file"),
        ("name", "Moderator", "built in or in a file"),
        ("name", "head_baker", "One of your personas"),
        ("name", "?!", "Give it a name"),
        ("icon", "a loaf", "name of a Slack emoji"),
        ("prompt", " ", "in a few lines"),
    ],
)
def test_a_bad_persona_keeps_the_form_open_and_nothing_is_saved(world, part, value, fix):
    save(world, BAKER)
    before, view = world.engine.teams.of(world.channel), form(world)
    world.slack.submit(view, BAKER | {HERE: "We bake.", "name:channel:": "Miller", f"{part}:channel:": value})
    assert fix in view.errors[f"{part}:channel:"]
    assert world.engine.teams.of(world.channel) == before


def test_a_form_that_was_opened_earlier_does_not_undo_what_it_did_not_change(world):
    save(world, BAKER | {HERE: "We are nine."})
    stale = form(world, COLLEAGUE)
    save(world, {HERE: "We are ten."})
    world.slack.submit(stale, {"prompt:channel:head-baker": "You mind the dough."})
    written = world.engine.teams.of(world.channel).channel
    assert (written.profile.text, written.personas[0].prompt) == ("We are ten.", "You mind the dough.")


def test_a_mention_gets_a_button_and_help_marks_what_is_fictional(world):
    mention = f"<@{world.slack.bot_user}> set up"
    assert world.whisper_after(lambda: world.slack.say(mention, channel=world.channel)).buttons == ["Set up…"]
    shown = world.whisper_after(lambda: world.slack.command("help", channel=world.channel)).shown
    assert "startup" in shown.partition("Fictional companies")[2]
