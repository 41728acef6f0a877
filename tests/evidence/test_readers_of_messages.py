from roundtable.slack.attachments import attachments_of

LINK = "https://acme.slack.com/archives/C0OTHER001/p1800000000000100"


def found(**message):
    return [(each.kind, each.name, each.ref) for each in attachments_of(message)]


def test_a_pasted_table_is_read_from_every_kind_of_cell():
    rich = {
        "type": "rich_text",
        "elements": [{"type": "rich_text_section", "elements": [{"text": "De"}, {"text": "sk"}]}],
    }
    rows = [[{"type": "raw_text", "text": "Item"}, None], [rich, {"type": "raw_number", "value": 0}]]
    pasted = {"fallback": "[no preview available]", "blocks": [{"type": "table", "rows": rows}]}
    assert found(attachments=[pasted]) == [("text", "pasted table.tsv", "Item\t\r\nDesk\t0\r\n")]


def test_a_forwarded_message_brings_its_text_and_files():
    share = {"is_share": True, "from_url": LINK, "author_name": "Colleague", "text": "R&amp;D has 80k"}
    assert found(attachments=[share | {"files": [{"id": "F1", "name": "a.pdf"}]}]) == [
        ("text", "forwarded message", "Colleague: R&D has 80k"),
        ("file", "a.pdf", "F1"),
    ]


def test_a_forwarded_persona_does_not_become_a_source():
    share = {"is_share": True, "from_url": LINK, "author_name": "Finance (AI)", "text": "Saves $48,000"}
    assert found(attachments=[share]) == [("link", "linked message", LINK)]


def test_a_permalink_counts_once_and_its_preview_is_not_read():
    preview = {"is_msg_unfurl": True, "from_url": LINK, "text": "private", "files": [{"id": "F1"}]}
    for each in (preview, preview | {"is_share": True}):
        assert found(text=f"<{LINK}> and <{LINK}|again>", attachments=[each]) == [("link", "linked message", LINK)]


def test_an_outside_link_is_listed_but_a_company_named_like_a_domain_is_not():
    text = "Buy <http://shop.example|shop.example>? <https://a.example/p?x=1&amp;y=2|Prices>, https://b.example/q."
    assert found(text=text, attachments=[{"from_url": "https://a.example/p", "text": "A preview"}]) == [
        ("link", "a.example/p", "https://a.example/p?x=1&y=2"),
        ("link", "b.example/q", "https://b.example/q"),
    ]
