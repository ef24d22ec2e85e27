"""Each format gives its prose and nothing else."""

import io
import json
import random
import sys
import tracemalloc
import zipfile
import zlib

import docx
import pytest
import spacy
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from fpdf import FPDF
from PIL import Image
from spacy.tokens import DocBin

from spacy_quore import UnreadableError, read_documents
from spacy_quore.formats.pieces import PIECE_LENGTH, pieces
from spacy_quore.formats.readers.layout import Glyph, lines_of, paragraphs
from spacy_quore.formats.readers.prose import prose

ROWS = ["Bees make honey.", "Ada Lund, a chemist, owns a boat; it leaks.", 'The "Tern" sails.']
LONG = (
    "The harbour board dredged the northern channel during the winter because larger vessels "
    "could no longer reach the grain terminal at low tide."
)


@pytest.fixture
def read(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def read(name, content, **options):
        data = content.encode() if isinstance(content, str) else bytes(content)
        (tmp_path / name).write_bytes(data)
        return list(read_documents(name, **options))

    return read


@pytest.fixture
def blocks(read):
    def blocks(name, content, **options):
        return "".join(piece.text for piece in read(name, content, **options)).split("\n\n")

    return blocks


def new_pdf(**options):
    pdf = FPDF(**options)
    pdf.set_font("Times", size=11)
    pdf.add_page()
    return pdf


def paragraph(pdf, text):
    pdf.multi_cell(0, 5, text, new_x="LMARGIN")
    pdf.ln(3)


def saved(document):
    file = io.BytesIO()
    document.save(file)
    return file.getvalue()


@pytest.mark.parametrize("seed", range(20))
def test_pieces_add_up_to_the_text_and_to_its_tokens(seed):
    draw = random.Random(seed)
    parts = ["Owls", "hunt", "voles.", "don't", "café", " ", " ", " ", "  ", "\n", "\n\n", "\n \n"]
    text = "".join(draw.choice(parts) + draw.choice(["", " "]) for _ in range(400))
    size = draw.randint(1, 500)
    found = list(pieces("a", (text[i : i + size] for i in range(0, len(text), size)), length=90))
    assert found == list(pieces("a", [text], length=90))
    assert all(text.startswith(p.text, p.start_char) and len(p.text) <= 90 for p in found)
    tokenize = spacy.blank("en").tokenizer
    tokens = [token.text_with_ws for piece in found for token in tokenize(piece.text)]
    assert tokens == [token.text_with_ws for token in tokenize(text)]


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("Owls hunt.\n\nBees make honey. Cows give milk. Hens lay eggs.", "Owls hunt.\n\n"),
        ("Bees make honey. Cows obey Dr. Lund and\nher brother.", "Bees make honey. "),
        ("工厂生产零件。" * 10, "工厂生产零件。" * 5),
        ("x" * 50, "x" * 40),
    ],
)
def test_a_cut_falls_at_the_best_place(text, first):
    assert next(pieces("a", [text], length=40)).text == first


@pytest.mark.parametrize("suffix", ["txt", "csv", "jsonl"])
def test_memory_stays_flat(tmp_path, suffix):
    line = {"txt": "%s\n", "csv": "%s\n", "jsonl": '{"text": "%s"}\n'}[suffix] % (LONG * 10)
    path = tmp_path / f"big.{suffix}"
    path.write_text("text\n" + line * 10_000)
    tracemalloc.start()
    length = sum(len(piece.text) for piece in read_documents(path))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert length > 14_000_000 and peak < 2_000_000


@pytest.mark.parametrize("suffix", ["txt", "md", "html", "csv"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-32", "cp1252", "gb18030"])
def test_encodings_and_crlf_change_nothing(read, suffix, encoding):
    text = "text\n\nThe café sells\ntea.\n"
    named = None if encoding.startswith("utf") else encoding
    windows = text.replace("\n", "\r\n").encode(encoding)
    assert read(f"a.{suffix}", windows, encoding=named) == read(f"a.{suffix}", text)


def test_a_late_encoding_error_yields_no_part_of_the_file(read):
    errors = []
    assert read("a.txt", b"Tea. " * PIECE_LENGTH + b"caf\xe9", on_error=errors.append) == []
    assert "--encoding" in errors[0].cause


def test_html(blocks):
    page = """<!doctype html><meta charset="windows-1252"><title>Tab</title>
    <style>p { color: red }</style><script>let a = "<p>Scripts tell lies.</p>"</script>
    <nav><a href="/">Home</a></nav><h1>Ferries<a href="#top">&para;</a></h1>
    <p>The <b>café</b> sells R&amp;D<!-- note --> <i>man</i>uals<sup><a href="#n">[1]</a></sup>

    in <del>May</del>June.<p>It holds 10<sup>3</sup><br>books.<br><br>It is small
    <ul><li>Bees make honey<li>Cows give milk</ul><table><tr><td>Oslo<td>exports fish</table>
    <pre>rm -rf build</pre><p hidden>Secret</p><div style="DISPLAY: none">Secret</div>
    <p><code>pip</code> runs <code>x = f(1)</code>.<p>工厂生
    产零件。"""
    assert blocks("a.html", page.encode("cp1252", "xmlcharrefreplace")) == [
        "Ferries",
        "The café sells R&D manuals in June.",
        "It holds 10³ books.",
        "It is small",
        "Bees make honey",
        "Cows give milk",
        "Oslo",
        "exports fish",
        "pip runs ▯.",
        "工厂生产零件。",
    ]


def test_html_with_thousands_of_unclosed_tags(blocks):
    assert blocks("a.html", "<div><font>Owls hunt." * 3000) == ["Owls hunt."] * 3000


def test_markdown(blocks):
    page = """---
title: Ferries
---
# The *ferry* {#ferry}
The **ferry** sails to
[Gotland](https://example.org "Map")[^1] for $5 or $6. ![A boat](boat.png)

- [x] Bees make ~~wax~~ honey
- Cows give [[Dairy|milk]]

| Port | Trade |
|---|---|
| Oslo | exports <em>fish</em> |

```python
print("Code tells lies.")
```

    indented = "code"

> [!NOTE]
> `setup.py` calls `build(fast=True)` if $x^2$ grows.

!!! warning

    Ice blocks the port. {% include map.html %}

:::tip
Tugs help.
:::

<script>alert("Scripts tell lies.")</script>

工厂生
产零件。

[^1]: Gotland is an island.
"""
    assert blocks("a.md", page) == [
        "The ferry",
        "The ferry sails to Gotland for $5 or $6.",
        "Bees make honey",
        "Cows give milk",
        *["Port", "Trade", "Oslo", "exports fish"],
        "setup.py calls ▯ if ▯ grows.",
        *["Warning", "Ice blocks the port."],
        "Tugs help.",
        "工厂生产零件。",
        "Gotland is an island.",
    ]


def test_docx(blocks):
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "Draft"
    document.add_heading("Ferries")
    changed = document.add_paragraph("The ferry sails to ")._p
    for change in [
        "<w:del {}><w:r><w:delText>Oslo</w:delText></w:r></w:del>",
        "<w:ins {}><w:r><w:t>Gotland.</w:t></w:r></w:ins>",
    ]:
        changed.append(parse_xml(change.format(nsdecls("w"))))
    document.add_paragraph("Bees make honey", style="List Bullet")
    for cell, text in zip(document.add_table(1, 2).rows[0].cells, ["Oslo", "a < b"], strict=True):
        cell.text = text
    document.add_paragraph().add_run("print(ferry)").font.name = "Consolas"
    expected = ["Ferries", "The ferry sails to Gotland.", "Bees make honey", "Oslo", "a < b"]
    assert blocks("a.docx", saved(document)) == expected


def test_pdf_headings_lists_tables_and_code(blocks):
    pdf = new_pdf()
    with pdf.local_context(font_style="B"):
        pdf.cell(0, 5, "Harbour works", new_x="LMARGIN", new_y="NEXT")
    paragraph(pdf, LONG)
    paragraph(pdf, "- Bees make honey\n- Cows give milk")
    with pdf.local_context(font_family="Courier"):
        paragraph(pdf, "depth = dredge(channel)")
    with pdf.table([["Oslo", "exports fish"], ["Bergen", "imports salt"]]):
        pass
    assert blocks("a.pdf", pdf.output()) == [
        *["Harbour works", LONG, "Bees make honey", "Cows give milk"],
        *["Oslo", "exports fish", "Bergen", "imports salt"],
    ]


@pytest.mark.parametrize("font", ["Times", "Courier"])
@pytest.mark.parametrize("columns", [1, 2])
def test_pdf_sentences_cross_columns_pages_and_running_heads(blocks, font, columns):
    class Report(FPDF):
        def header(self):
            self.text(10, 6, "Annual report")

        def footer(self):
            self.text(100, 290, f"Page {self.page_no()}")

    pdf = Report()
    pdf.set_font(font, size=11)
    pdf.set_top_margin(20)
    pdf.add_page()
    text = " ".join([LONG] * 90)
    with pdf.text_columns(text, ncols=columns, text_align="J", line_height=1.2):
        pass
    assert pdf.pages_count > 1 and blocks("a.pdf", pdf.output()) == [text]


def test_pdf_hyphenation(blocks):
    pdf = new_pdf()
    lines = ["The deep-water port hired a dred-", "ger to widen all of its deep-", "water berths."]
    paragraph(pdf, "\n".join(lines))
    expected = "The deep-water port hired a dredger to widen all of its deep-water berths."
    assert blocks("a.pdf", pdf.output()) == [expected]


def test_a_pdf_that_only_restricts_editing_is_read(blocks):
    pdf = new_pdf()
    pdf.set_encryption(owner_password="owner")
    paragraph(pdf, LONG)
    assert blocks("a.pdf", pdf.output()) == [LONG]


def test_a_pdf_with_a_damaged_or_scanned_page_gives_a_warning(blocks):
    pdf = new_pdf()
    paragraph(pdf, "Owls hunt voles.")
    pdf.add_page()
    paragraph(pdf, LONG)
    pdf.add_page()
    pdf.image(Image.new("L", (40, 40)))
    data = pdf.output()
    start = data.index(b"\nstream\n") + len(b"\nstream\n")
    data[start : start + 4] = b"\xff" * 4
    with pytest.warns(UserWarning) as caught:
        assert blocks("a.pdf", data) == [LONG]
    assert "damaged" in str(caught[0].message) and "no text: 1" in str(caught[1].message)


def locked_pdf():
    pdf = new_pdf()
    pdf.set_encryption(owner_password="owner", user_password="user")
    paragraph(pdf, LONG)
    return pdf.output()


def scanned_pdf():
    pdf = new_pdf()
    pdf.image(Image.new("L", (40, 40)))
    return pdf.output()


def packed_pdf():
    pdf = new_pdf()
    pdf.embed_file(bytes=bytes(2_000_000), basename="zeros", compress=True)
    return pdf.output()


def packed_docx():
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", bytes(2_000_000))
    return file.getvalue()


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.pdf", locked_pdf, "is encrypted"),
        ("a.pdf", scanned_pdf, "run OCR"),
        ("a.pdf", lambda: scanned_pdf()[:300], "is damaged"),
        ("a.pdf", lambda: b"", "is damaged"),
        ("a.pdf", packed_pdf, "unpacks to more than the limit of 1 MB"),
        ("a.docx", lambda: bytes.fromhex("d0cf11e0a1b11ae1") + bytes(512), "is encrypted"),
        ("a.docx", lambda: saved(docx.Document())[:5000], "is damaged"),
        ("a.docx", packed_docx, "unpacks to more than the limit of 1 MB"),
        ("a.spacy", lambda: b"Owls hunt.", "is damaged"),
        ("a.spacy", lambda: zlib.compress(bytes(2_000_000)), "unpacks to more"),
        ("a.md", lambda: "a" * 1_000_001, "is more than the limit of 1 MB"),
        ("a.csv", lambda: "text\n" + "a" * 2_000_000, "has a record of more"),
        ("a.jsonl", lambda: '{"text": "' + "a" * 2_000_000, "has a record of more"),
        ("a.csv", lambda: "Export\nid;body\n1;Owls hunt.\n", "only 'id', 'body'.*--text-field"),
        ("a.csv", lambda: "Text,TEXT\nOwls hunt.,Bees hum.\n", "2 fields called 'text'"),
        ("a.jsonl", lambda: '{"body": "Owls hunt."}', "only 'body'.*--text-field"),
        ("a.jsonl", lambda: "Owls hunt.\n", "holds no JSON object"),
    ],
)
def test_an_unreadable_file_is_named_with_its_cause(read, name, content, cause):
    with pytest.raises(UnreadableError, match=f"^{name} .*{cause}"):
        read(name, content(), max_size=1)


def test_a_value_called_text_is_no_header(read):
    table = "id,type,body\n1,text,Bees make honey.\n2,image,\n3,text,Owls hunt voles.\n"
    with pytest.raises(UnreadableError, match="only 'id', 'type', 'body'"):
        read("a.csv", table)
    assert len(read("a.csv", table, text_field="body")) == 2
    assert len(read("a.csv", "Chat,May,2024\n" + table.replace("type,body", "type,Text"))) == 2


def test_a_missing_extra_gives_an_install_hint(read, monkeypatch):
    monkeypatch.delitem(sys.modules, "spacy_quore.formats.readers.docx", raising=False)
    monkeypatch.setitem(sys.modules, "mammoth", None)
    with pytest.raises(UnreadableError, match=r'pip install "\.\[docx\]"'):
        read("a.docx", b"")


@pytest.mark.parametrize(
    "table",
    [
        'id,text\n1,{0}\n2,"{1}"\n3,"The ""Tern"" sails."\n',
        'ID;Text;\n1;{0};\n2;"{1}";\n3;{2};\n',
        'sep=;\nText;;\nSaved 3 May, by the yard;;\n;;\nid; TEXT \n1;{0}\n\n;\n2;"{1}"\n3;{2}',
        "text\tid\n{0}\t1\n{1}\t2\ntext\tid\n{2}\t3\n",
        "id|text\n1|{0}\n2|{1}\n3|{2}\n",
        "id,text\n1,{0}\n2,{1}\n3,{2}\n",
        "Text\n{0}\n{1}\n{2}\n",
        'review\n{0}\n"{1}"\n{2}\n',
        '{0}\n"{1}"\n{2}\n',
    ],
)
def test_tables_as_people_save_them(read, table):
    found = read("a.csv", table.format(*ROWS))
    assert [(d.id, d.text) for d in found] == [(f"a.csv:{n}", t) for n, t in enumerate(ROWS, 1)]


def test_a_stray_quote_swallows_no_row(read):
    texts = ['"Owls hunt', '"Bees hum," she said.', "Cows graze."]
    found = read("a.tsv", "text\tid\n" + "".join(f"{text}\t1\n" for text in texts))
    assert [document.text for document in found] == texts


def test_a_long_cell_over_several_lines(read):
    text = f"{LONG}\n\n" * 2000
    found = read("a.csv", f'Key,Body\nk7,"{text}"\n', text_field="body", id_field="key")
    assert {piece.id for piece in found} == {"k7"} and "".join(p.text for p in found) == text


RECORDS = [{"id": number, "text": text} for number, text in enumerate(ROWS, 1)]
LINES = "\n".join(map(json.dumps, RECORDS))


@pytest.mark.parametrize(
    "content",
    [
        LINES,
        "\ufeff" + LINES.replace("\n", "\r\n\r\n"),
        "2024 export\n# notes\n" + LINES.replace('"text"', '"Text"').replace('"id"', '"ID"'),
        LINES.replace("\n", ",\n") + '\n{"id": 4, "text": null}',
        json.dumps(RECORDS),
        json.dumps(RECORDS, indent=2),
        " " * 65_520 + json.dumps(RECORDS, indent=2),
    ],
    ids=range(7),
)
def test_json_lines_as_people_save_them(read, content):
    found = read("a.jsonl", content, id_field="id")
    assert [(d.id, d.text) for d in found] == [(str(r["id"]), r["text"]) for r in RECORDS]


def test_a_nested_field_and_half_an_emoji(read):
    (found,) = read("a.json", '[{"data": {"text": "Owls\\ud83d"}}]', text_field="data.text")
    assert found.text == "Owls\ufffd"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", '{"text": "Owls hunt."}\n\n{"text": "Bees\n{"text": "Cows graze."}'),
        ("a.jsonl", '{"text": "Owls hunt."}\n\n{"text": ["Bees"]}\n{"text": "Cows graze."}'),
        ("a.csv", "text,id\nOwls hunt.,1\nBees, we hear, hum.,2\nCows graze.,3\n"),
    ],
)
def test_a_bad_row_is_named_and_the_others_are_read(read, name, content):
    errors = []
    found = read(name, content, on_error=errors.append)
    assert [(d.id, d.text) for d in found] == [
        (f"{name}:1", "Owls hunt."),
        (f"{name}:3", "Cows graze."),
    ]
    assert [error.name for error in errors] == [f"{name}, line 3,"]


def test_a_doc_bin_keeps_its_tokens_and_ids(read):
    first, second = spacy.blank("en").pipe(ROWS[:2])
    second.user_data["document"] = "boats"
    found = read("a.spacy", DocBin(docs=[first, second], store_user_data=True).to_bytes())
    assert [(d.id, len(d.text)) for d in found] == [("a.spacy:1", 4), ("boats", len(second))]


def test_chinese_lines_of_a_pdf_join_without_a_space():
    text = "这家工厂去年为北方的造船厂生产了一批零件，" * 4 + "并且按时交货。"
    glyphs = [
        Glyph(character, 10 * (i % 20), 10 * (i % 20 + 1), 700 - 15 * (i % 60 // 20), 10, "Song")
        for i, character in enumerate(text)
    ]
    assert prose(paragraphs([lines_of(glyphs[:60]), lines_of(glyphs[60:])])) == text
