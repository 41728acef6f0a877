"""`roundtable up` with no settings, used through its page."""

import pytest
from playwright.sync_api import expect

from tests.browsing import page_at, picture, send
from tests.files import workbook
from tests.terminal import up_in

SIZES = {"desktop": {"width": 1280, "height": 860}, "phone": {"width": 390, "height": 844}}


@pytest.fixture(params=SIZES)
def page(request, browser, tmp_path):
    with up_in(tmp_path, "--port", "0") as up, page_at(browser, up.url, viewport=SIZES[request.param]) as page:
        yield page


def open_thread(page, question):
    card = page.get_by_role("region", name="Channel").locator("article[data-kind=card]", has_text=question)
    expect(card).to_be_visible()
    if page.viewport_size == SIZES["phone"]:
        card.get_by_role("button", name="repl").first.click()
    thread = page.get_by_role("region", name="Thread")
    expect(thread).to_contain_text(question)
    return thread


def test_a_person_steers_and_approves_one_debate_and_stops_another_that_has_a_file(page):
    expect(page.get_by_role("note")).to_contain_text("scripted")
    send(page, "Message #general", "/roundtable rounds:2 Should we offer <b>unlimited</b> PTO?")
    thread = open_thread(page, "Should we offer <b>unlimited</b> PTO?")
    expect(thread.get_by_role("article", name="Finance (AI)")).to_be_visible()
    send(page, "Reply", "Contractors must be covered too")
    expect(thread.locator("[data-emoji=eyes]")).to_be_visible()
    picture(page, "running")

    brief = thread.locator("article[data-kind=brief]")
    expect(brief.get_by_role("table")).to_contain_text("Run a small trial first")
    picture(page, "brief")
    brief.get_by_role("button", name="Details").click()
    details = page.get_by_role("dialog", name="Details")
    expect(details).to_contain_text("Contractors must be covered too (discussed)")
    details.get_by_role("button", name="Close").click()
    brief.hover()
    brief.get_by_role("button", name="Add reaction").click()
    page.get_by_role("menuitem", name="✅").click()
    expect(thread.locator("article[data-kind=card]")).to_contain_text("Approved by @You")
    picture(page, "approved")

    page.get_by_role("button", name="Close thread").click()
    sheet = {
        "name": "budget.xlsx",
        "mimeType": "application/octet-stream",
        "buffer": workbook({"Budget": [["Spare"], [80000]]}),
    }
    page.get_by_role("region", name="Channel").get_by_label("Attach files").set_input_files(sheet)
    send(page, "Message #general", "@Roundtable Should we open in Berlin?")
    thread = open_thread(page, "Should we open in Berlin?")
    card = thread.locator("article[data-kind=card]")
    expect(card).to_contain_text("Read: budget.xlsx")
    expect(thread.locator("article[data-kind=turn]").first).to_be_visible()
    card.get_by_role("button", name="Stop").click()
    expect(card).to_contain_text("Stopped by @You")
    expect(thread.locator("article[data-kind=notice]").get_by_role("button", name="Resume")).to_be_visible()
    picture(page, "stopped")


@pytest.mark.parametrize("page", ["desktop"], indirect=True)
def test_an_invited_colleague_finds_the_question_on_home_and_answers_it_in_private(page):
    sidebar = page.get_by_role("navigation")
    page.get_by_role("button", name="with:@Melbourne").click()
    sidebar.get_by_role("button", name="Melbourne 1 unread").click()
    expect(page.get_by_role("button", name="Answer…")).to_be_visible()
    sidebar.get_by_role("button", name="Home").click()
    expect(page.get_by_role("region", name="Home")).to_contain_text("four-day week")
    picture(page, "home")

    sidebar.get_by_role("button", name="Messages").click()
    page.get_by_role("button", name="Answer…").click()
    page.get_by_role("dialog").get_by_role("textbox").first.fill("Support is staffed on Fridays")
    page.get_by_role("dialog").get_by_role("button", name="Send").click()
    page.get_by_role("link", name="four-day week").click()
    expect(page.get_by_role("region", name="Thread")).to_contain_text("Support is staffed on Fridays")


@pytest.mark.parametrize("page", ["desktop"], indirect=True)
def test_a_visitor_says_who_they_are_and_the_panel_looks_in_the_channel_and_names_who_would_know(page):
    expect(page.get_by_role("button", name="/roundtable setup")).to_be_in_viewport()
    picture(page, "welcome")
    page.get_by_role("button", name="/roundtable setup").click()
    form = page.get_by_role("dialog")
    form.get_by_role("textbox", name="In this channel").fill("We are 14 people.")
    form.get_by_role("textbox", name="New persona").fill("Host")
    form.get_by_role("textbox", name="Who it is").fill("You plan our trips.")
    picture(page, "setup")
    form.get_by_role("button", name="Save").click()
    expect(page.get_by_role("region", name="Channel")).to_contain_text("Saved the channel's persona")

    page.get_by_role("button", name="offsite?").click()
    thread = open_thread(page, "Where should we hold the offsite?")
    expect(thread).to_contain_text("Likely to know: Melbourne")
    expect(thread).to_contain_text("messages used: 2")
    expect(thread).to_contain_text("Read: company.md")
    picture(page, "history")
    thread.get_by_role("button", name="Ask Melbourne").click()
    expect(page.get_by_role("button", name="Melbourne 1 unread")).to_be_visible()
    thread.get_by_role("button", name="Messages used…").click()
    expect(form).to_contain_text("Porto has rooms")
    picture(page, "used")
