import gc
import weakref

from roundtable.debate.transcript import Passage
from workers.evidence import documents as folder_module
from workers.evidence import index
from workers.evidence.documents import documents
from workers.evidence.library import Library
from workers.evidence.source import Source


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
    built = weakref.ref(index.of_source(notes))
    assert index.of_source(notes) is built()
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


def test_a_prepared_source_serves_later_libraries():
    notes = source(a="€80k is spare")
    Library([notes]).prepare()
    assert index.of_source(notes).figures()[0] == [80_000]
