"""The index, on a real Redis: search, the shelves and recall."""

import json
from itertools import count
from pathlib import Path

import pytest

from roundtable.config.schema import Budget
from roundtable.debate import commands
from roundtable.debate.brief import Summary
from roundtable.debate.people import Task
from roundtable.debate.transcript import Recollection
from roundtable.engine import Engine
from roundtable.evidence.library import Library
from roundtable.evidence.recall import recall
from roundtable.evidence.tools.lookup import read
from roundtable.store import connect, entries, keys
from roundtable.store.embedded import redis_url
from roundtable.store.entries import words_of
from tests.dump import contents, restore
from tests.table import ASKER, Table, cites, in_stage

NUMBERS = count(1)


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    with redis_url(None, tmp_path_factory.mktemp("redis")) as url:
        yield url


@pytest.fixture
def engine(url):
    with connect(url) as redis:
        redis.flushall()
        yield Engine(redis, Budget())


def briefed(question, *reasons, language="English", **how):
    table = Table("AAAB", question=question, **how).run()
    table.brief.summary = Summary(headline="Do it.", body="\n\n".join(reasons))
    table.debate.panel.language = language
    return table


def approved(*what, **how):
    return briefed(*what, **how).react("+1").run()


def keep(engine, table, channel="C"):
    """Store a debate under an id of its own, a little later than the last."""
    number = next(NUMBERS)
    debate = table.debate.model_copy(update={"id": f"d{number}", "channel": channel, "created_at": 1.8e9 + number})
    pipe = engine.transactions.begin()
    engine.debates.save(pipe, table.stored.model_copy(update={"id": debate.id, "debate": debate}), set())
    engine.decisions.index(pipe, debate, None, words_of(debate))
    assert engine.transactions.commit(pipe, debate.id, None)
    return debate.id


def test_search_ranks_a_decision_over_a_question_over_a_brief_over_a_point_and_then_by_age(engine):
    decided = keep(engine, approved("Keep the warehouse?"))
    older, newer = (keep(engine, briefed("Sell the warehouse?"), channel) for channel in "CE")
    argued = keep(engine, briefed("Move?", "The warehouses cost €67,200."))
    said = keep(engine, Table().run(in_stage("round")).say("Our warehouse floods").run())
    keep(engine, approved("Burn the warehouse?"), "ELSEWHERE")
    search = engine.decisions.search
    assert search("CE", "warehouse", 10) == ([decided, newer, older, argued, said], 5, False)
    assert search("CE", "warehouse", 2) == ([decided, newer], 5, False)
    assert search("CE", "67200 warehouse", 10) == ([argued], 1, False)
    assert search("CE", "floods warehouse zebra", 2) == ([said, decided], 5, True)
    assert search("CE", "zebra", 10).ids == search("CE", "the *", 10).ids == search([], "warehouse", 10).ids == []


@pytest.mark.parametrize(
    ("language", "question", "words", "unrelated"),
    [
        (
            "German",
            "Sollen wir die Verträge mit den Lieferanten kündigen?",
            "vertrag Lieferant",
            "Sollen wir die Küche?",
        ),
        ("French", "Faut-il fermer les entrepôts de la région ?", "entrepot region", "Faut-il de la musique ?"),
        ("Brazilian Portuguese", "Devemos trocar os fornecedores?", "fornecedor", "Devemos abrir os portões?"),
        ("Russian", "Стоит ли нам сменить поставщика?", "ПОСТАВЩИКИ", "Стоит ли нам переехать?"),
        ("Hindi", "किताब की कीमत बढ़ाएँ?", "किताबें", "कुत्ता बीमार"),
        ("Japanese", "倉庫を閉鎖するべきですか", "倉庫", "採用するべきですか"),
        ("Chinese", "我们应该缴税吗", "税", "我们应该搬家吗"),
        ("Korean", "창고를 닫아야 할까요?", "창고", "직원 채용"),
        ("", "Rename the ＣＡＦÉ?", "cafe", "Rent a flat?"),
    ],
)
def test_words_are_found_in_other_languages_and_grammar_alone_recalls_nothing(
    engine, language, question, words, unrelated
):
    keep(engine, approved("Something else entirely?"))
    wanted = keep(engine, approved(question, language=language))
    assert engine.decisions.search(["C"], words, 5) == ([wanted], 1, False)
    assert engine.decisions.related("C", question, 3) == [wanted]
    assert engine.decisions.related("C", unrelated, 3) == []


def test_only_a_standing_decision_of_the_same_channel_is_recalled(engine):
    wanted = keep(engine, approved("Which payroll vendor?"))
    keep(engine, approved("Which payroll vendor?"), "ELSEWHERE")
    keep(engine, briefed("Which payroll vendor?"))
    keep(engine, briefed("Which payroll vendor?").react("x").run())
    keep(engine, approved("Move?", "The payroll vendor does not mind."))
    assert engine.decisions.related("C", "Leave our payroll vendor?", 3) == [wanted]


def test_every_state_is_on_a_shelf(engine):
    tables = {
        entries.UNDER_WAY: Table().run(in_stage("round")),
        entries.UNDECIDED: briefed("Go?"),
        entries.STANDING: approved("Go?"),
        entries.SET_ASIDE: briefed("Go?").react("x").run(),
        entries.ENDED: Table().run(in_stage("round")).say("stop").run(),
    }
    ids = {name: keep(engine, table) for name, table in tables.items()}
    assert {name: engine.decisions.shelf(["C"], name, 5).ids for name in ids} == {k: [v] for k, v in ids.items()}
    assert engine.decisions.shelf(["C"], entries.TO_DECIDE.format(ASKER), 5).ids == [ids[entries.UNDECIDED]]
    assert engine.decisions.shelf(["C"], entries.ASKED_BY.format(ASKER), 2) == ([*ids.values()][:-3:-1], 5, False)


@pytest.mark.parametrize("ending", [commands.Forget(commands.Actor(ASKER, 9e9)), commands.Expire(9e9)])
def test_an_erased_debate_leaves_nothing_in_the_index(engine, ending):
    debate_id = keep(engine, briefed("Which payroll vendor?", "Zanzibar is cheaper.").react("x").run())
    assert "zanzibar" in str(engine.redis.keys())
    assert engine.apply(debate_id, ending).erased
    assert engine.redis.keys(f"{keys.INDEX}*") == [f"{keys.INDEX}languages".encode()]


OLD_INDEX = ("roundtable:word:", "roundtable:decided:", "roundtable:undecided:")


def test_what_the_first_release_stored_is_indexed_once_and_left_untouched(engine):
    dump = json.loads((Path(__file__).parents[1] / "data/store-v1.json").read_text("utf-8"))
    restore(engine.redis, dump["keys"])
    engine.redis.set(keys.debate("broken"), "{"), engine.redis.zadd(keys.DEBATES, {"broken": 9e9})
    before = contents(engine.redis)
    assert [engine.decisions.catch_up() for _ in range(2)] == [len(dump["records"]) + 1, 1]
    (record,) = [record for record in dump["records"] if record["status"] == "approved"]
    assert engine.decisions.shelf([record["channel"]], entries.STANDING, 5).ids == [record["id"]]
    gone = [key for key in before if key.startswith(OLD_INDEX)]
    after = {key: value for key, value in contents(engine.redis).items() if not key.startswith(keys.INDEX)}
    assert gone
    assert after == {key: value for key, value in before.items() if key not in gone}


def test_a_recalled_decision_brings_its_grounds_and_the_rest_can_be_read(engine):
    reasons = [f"Reason {number} is worth €{number},500." for number in range(1, 7)]
    table = briefed("Go?", *reasons, speech=lambda call, round_: cites("plan.pdf p2", "A"))
    earlier = Recollection(debate=keep(engine, table.react("+1").run()), link="", date="2027-01-05")
    text = recall(engine.debates, earlier)[0].text
    assert "Reasons:\n- Reason 1 is worth €1,500." in text
    assert "Facts:\n- A fact" in text
    assert "€6,500" not in text
    source = recall(engine.debates, earlier)[1]
    assert "€6,500" in read(Library([], records=[source]), source.name).text

    engine.apply(earlier.debate, commands.Forget(commands.Actor(ASKER, 9e9)))
    assert recall(engine.debates, earlier) is None


def test_the_approved_wording_and_open_steps_are_found_until_the_decision_is_superseded(engine):
    table = approved("Which payroll vendor?")
    tasks = (Task(id=1, text="Tell the bank", owner="U2", due="2099-01-15"), Task(id=2, text="Sign", owner="U3"))
    table.apply(commands.Reword(table.actor(), 1, "Move to Paydirt."))
    table.apply(commands.Plan(table.actor(), 1, tasks)).apply(commands.Report(table.actor(), 1, 2, "done"))
    earlier, index = Recollection(debate=keep(engine, table.run()), link="", date=""), engine.decisions
    text = recall(engine.debates, earlier)[0].text
    assert "People decided: Move to Paydirt." in text
    assert "Open steps:\n- Tell the bank (due 2099-01-15)\nThe rest" in text
    assert index.search(["C"], "paydirt", 5).ids == [earlier.debate]
    assert [index.shelf(["C"], entries.TO_DO.format(user), 5).total for user in ("U2", "U3")] == [1, 0]

    engine.apply(earlier.debate, commands.Supersede("later", superseded=True))
    assert (recall(engine.debates, earlier), index.related("C", "payroll vendor", 3)) == (None, [])
    shelves = (entries.STANDING, entries.TO_DO.format("U2"), entries.SET_ASIDE)
    assert [index.shelf(["C"], name, 5).total for name in shelves] == [0, 0, 1]


def test_the_panels_reasons_are_not_recalled_for_another_choice(engine):
    earlier = Recollection(debate=keep(engine, briefed("Go?", "A is cheap.").press("choose", "B")), link="", date="")
    assert "A is cheap" not in str(recall(engine.debates, earlier))
