import gc
import weakref
from types import SimpleNamespace

from roundtable.config.settings import load
from roundtable.debate.transcript import Passage, Reading
from roundtable.evidence import documents as folder_module
from roundtable.evidence import dossier, index
from roundtable.evidence.documents import documents
from roundtable.evidence.library import Library
from roundtable.evidence.source import Source
from tests.table import Table


def source(**texts):
    return Source(name="notes", passages=tuple(Passage(address=key, text=text) for key, text in texts.items()))


def test_a_cell_comes_with_its_label_header_and_unit():
    row = "A22 Item: Stipend | F22 Spare: 80 | G22: 3.5% | unit: EUR thousands"
    library = Library([source(**{"Q3 Budget!22": row})])

    assert library.find("['q3 budget'!$F$22]") == Passage(
        address="Q3 Budget!F22", text="A22 Item: Stipend | F22 Spare: 80 | unit: EUR thousands"
    )
    assert "3.5%" in library.find("Q3 Budget!G22").text
    assert library.find("Q3 Budget!H22") is None


def test_search_puts_rare_words_first_and_reads_japanese():
    library = Library(
        [source(a="cost cost cost", b="the cost of stipends", c="cost plan")], documents=[source(d="在宅手当")]
    )

    assert [each.address for each in library.search("stipend costs", most=2)] == ["b", "a"]
    assert [each.address for each in library.search("手当")] == ["d"]
    assert library.search("the") == Library([]).search("cost") == []


def test_an_index_lives_as_long_as_its_source():
    notes = source(a="cost")
    built = weakref.ref(index.words(notes))
    assert index.words(notes) is built()
    del notes
    gc.collect()
    assert built() is None


def test_the_folder_is_read_without_hidden_files_or_links_that_leave_it(tmp_path):
    folder = tmp_path / "docs"
    (folder / "hr").mkdir(parents=True)
    for path in (folder / "hr/leave.md", folder / ".private", tmp_path / "outside.txt"):
        path.write_text("25 days of leave")
    (folder / "outside.txt").symlink_to(tmp_path / "outside.txt")
    (folder / "private.txt").symlink_to(folder / ".private")
    (folder / "up").symlink_to(tmp_path)
    (folder / "loop").symlink_to(folder / "loop")
    (folder / "broken.pdf").write_text("not a PDF")

    assert [passage.address for each in documents(folder) for passage in each.passages] == ["hr/leave.md L1"]
    assert documents(None) == documents(tmp_path / "missing") == []


def test_only_a_changed_document_is_read_again(tmp_path):
    (tmp_path / "a.txt").write_text("first")
    (tmp_path / "b.txt").write_text("first")
    before = documents(tmp_path)
    (tmp_path / "b.txt").write_text("the second")
    after = documents(tmp_path)

    assert after[0] is before[0]
    assert after[1].passages[0].text == "the second"


def test_files_past_the_limit_are_left_out(tmp_path):
    for number in range(folder_module.MAX_FILES + 2):
        (tmp_path / f"{number}.txt").write_text("text")
    assert len(documents(tmp_path)) == folder_module.MAX_FILES


def test_a_passage_is_traced_to_its_source():
    notes, policy = source(a="cost"), source(b="cap")
    library = Library([notes], [Passage(address="calc 1", text="1 + 1 = 2")], documents=[policy])
    assert [library.origin(address) for address in ("a", "b", "calc 1")] == [notes, policy, None]


def test_a_word_that_every_row_has_still_finds_rows_and_a_rarer_one_ranks_them():
    rows = {f"row {number}": f"Cost: {number} | Item: {'Lift' if number == 900 else 'Desk'}" for number in range(1_200)}
    library = Library([source(**rows)])
    assert library.search("cost of the lift")[0].address == "row 900"
    assert len(library.search("cost")) == 5


def test_a_debates_sources_are_loaded_once_even_past_the_size_of_the_cache(monkeypatch):
    monkeypatch.setattr(dossier, "CACHE_BYTES", 1)
    loads = []
    store = SimpleNamespace(source=lambda _, key: loads.append(key) or source(a=key).model_dump_json())
    dossiers = dossier.Dossiers(load({}), store)
    one, other = Table().debate, Table().debate
    one.evidence.readings = [Reading(name=key, source=key) for key in "ab"]
    other.evidence.readings = [Reading(name="c", source="c")]
    for debate in (one, one, other, one):
        assert len(dossiers.of(debate).sources) == len(debate.evidence.readings)
    assert loads == ["a", "b", "c", "a", "b"]
