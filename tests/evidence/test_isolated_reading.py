"""A file can end the child that reads it, and nothing more."""

import signal
import sys
from pathlib import Path

import pytest

from roundtable.debate.errors import CancelledError
from roundtable.evidence.readers import isolated, limits, read_file
from tests.files import archive, pdf, picture


@pytest.fixture(autouse=True)
def own_children(monkeypatch):
    """Each test starts with no child, and keeps those that it makes until it ends."""
    monkeypatch.setattr(isolated, "_idle", {})
    monkeypatch.setattr(isolated, "LINGER_SECONDS", 600)
    yield
    for each, timer in isolated._idle.items():
        timer.cancel()
        isolated._end(each)


@pytest.fixture
def stuck():
    """A child that will be given the next file, and never answer."""
    isolated._linger(child := isolated._child())
    child.send_signal(signal.SIGSTOP)
    return child


def test_one_child_reads_file_after_file_and_a_short_text_needs_none():
    isolated.read("a.csv", b"a,b")
    (child,) = isolated._idle
    assert isolated.read("a.pdf", pdf(["Terms"])).source.passages[0].text == "Terms"
    assert list(isolated._idle) == [child]
    child.kill()
    child.wait()
    assert isolated.read("a.md", b"Notes").source.passages[0].text == "Notes"
    assert list(isolated._idle) == [child]
    assert isolated.read("a.pdf", pdf(["Terms"])).source.passages


def test_a_child_lingers_from_its_last_call_and_not_from_its_first(stuck):
    first = isolated._idle[stuck]
    isolated._linger(isolated._child())
    assert (first.finished.is_set(), isolated._idle[stuck].finished.is_set()) == (True, False)
    isolated._idle[stuck].function()
    assert (isolated._idle, stuck.returncode) == ({}, -signal.SIGKILL)


def test_a_crash_is_the_files_problem(stuck):
    assert isolated.read("a.html", b"<p>Words", check=stuck.kill).source.problems == (isolated.CRASHED,)
    assert isolated.read("a.html", b"<p>Fine").source.passages[0].text == "Fine"


def test_a_stop_kills_the_child(stuck):
    def stop():
        raise CancelledError

    with pytest.raises(CancelledError):
        isolated.read("a.html", b"<p>Words", check=stop)
    assert stuck.returncode == -signal.SIGKILL


def test_a_file_that_takes_too_long_is_refused(stuck, monkeypatch):
    monkeypatch.setattr(limits, "MAX_SECONDS", 0.1)
    assert isolated.read("a.html", b"<p>Words").source.problems[0].startswith("took over 0.1 seconds")
    assert stuck.returncode == -signal.SIGKILL


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the limit")
def test_a_file_that_takes_too_much_memory_is_refused(monkeypatch):
    large = picture(6000, 5000, kind="png", compress_level=1)
    monkeypatch.setattr(limits, "MAX_MEMORY", 150 * limits.MB)
    assert isolated.read("a.png", large).source.problems == (limits.OUT_OF_MEMORY,)


def test_a_document_of_empty_paragraphs_is_refused_before_it_is_parsed():
    empty = archive({"word/document.xml": b"<w:p/>" * 4_000_000})
    assert "pieces of text and formatting" in read_file("a.docx", empty).problems[0]


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_the_child_is_given_no_secret(monkeypatch):
    monkeypatch.setenv("SLACK_BOT_TOKEN", "xoxb-test")
    isolated.read("a.csv", b"a,b")
    (child,) = isolated._idle
    assert b"xoxb-test" not in Path(f"/proc/{child.pid}/environ").read_bytes()
