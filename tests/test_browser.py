"""The report and render(), in the Chromium that is on PATH."""

import shutil

import pytest

from spacy_quore import export, render, to_networkx

from .graph_samples import result, samples

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
if not CHROMIUM:
    pytest.skip("Chromium is not on PATH", allow_module_level=True)
playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=CHROMIUM, args=["--disable-gpu"])
        yield browser
        browser.close()


@pytest.fixture
def page(browser):
    """An error, a dialog or a request for anything but the file fails the test."""
    page = browser.new_page(viewport={"width": 1400, "height": 900}, offline=True)
    faults = []
    for event in ("pageerror", "console", "dialog"):
        page.on(event, lambda fault: faults.append(fault))
    page.on("request", lambda r: r.url.endswith("/report.html") or faults.append(r.url))
    yield page
    page.close()
    assert not faults


@pytest.fixture
def report(page, tmp_path):
    def open_report(results):
        export(results, tmp_path / "report.html")
        page.goto((tmp_path / "report.html").as_uri())
        return page

    return open_report


def rows(page):
    return page.locator("tbody tr")


def node(page, name):
    return page.locator(".node").filter(has_text=name).locator("circle")


def style(locator, name):
    return locator.evaluate("(element, name) => getComputedStyle(element)[name]", name)


def test_the_views_hold_every_tuple_node_and_edge(report):
    page, network = report(samples()), to_networkx(samples())
    expect(rows(page)).to_have_count(12)
    expect(rows(page).first).to_contain_text("lent a tapestry to the abbey in May")
    expect(page.locator(".node")).to_have_count(len(network))
    expect(page.locator(".link")).to_have_count(network.number_of_edges())
    shown = "".join(page.locator("#text .q-text").all_text_contents())
    assert shown == "".join(sample.doc.text for sample in samples())


def test_filters_act_on_all_three_views(report):
    page = report(samples())
    page.get_by_label("Search tuples").fill("ABBEY mill")
    expect(page.locator("#matches")).to_have_text("1 of 12 tuples")
    expect(page.locator("#text mark")).to_have_text(["The abbey", "may sell", "a mill"])
    expect(page.locator(".node")).to_have_count(2)
    page.get_by_label("Search tuples").fill("上海成立")
    expect(rows(page)).to_contain_text(["1998年"])
    page.get_by_role("button", name="Reset").click()
    page.get_by_role("slider").fill("0.82")
    expect(rows(page)).to_have_count(9)
    page.get_by_role("checkbox", name="negated").uncheck()
    expect(rows(page)).to_have_count(8)


def test_no_claim_looks_like_a_fact(report):
    kinds = [{}, {"negated": True}, {"uncertain": True}, {"source": "Bo"}]
    page = report([result("Ada sold wool says Bo", "Ada | sold | wool", **k) for k in kinds])
    for selector, name in [
        ("tbody .q-relation", "borderBottomStyle"),
        ("#text .q-relation", "borderBottomStyle"),
        (".link path", "strokeDasharray"),
    ]:
        assert len({style(element, name) for element in page.locator(selector).all()}) == 4
    expect(page.locator("tbody .q-badge")).to_have_text(["negated", "uncertain", "source: Bo"])
    labels = ["sold", "sold[negated]", "sold[uncertain]", "sold[attributed]"]
    expect(page.locator(".link text")).to_have_text(labels)


def test_astral_characters_shift_no_highlight(report):
    page = report(result("🚀👩‍🔬 𠮷田 built a 🛰 probe.", "𠮷田 | built | a 🛰 probe"))
    expect(page.locator("#text mark")).to_have_text(["𠮷田", "built", "a 🛰 probe"])


def test_text_stays_text(report):
    markup = "</script><!--<script>alert(1)</script><img src=x onerror=alert(2)> $data &lt;"
    sample = result(f"{markup} is \x00 {markup}", f"{markup} | is | \x00", document=markup)
    page = report([sample, result("Ada has wool", "Ada | *<img> | wool", document="\udc80")])
    assert page.locator("#text .q-text").first.text_content() == sample.doc.text
    expect(page.locator("#text h3").first).to_have_text(markup)
    node(page, "</script>").click()
    expect(page.locator("#node")).to_contain_text(markup)
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 1)


def test_the_graph_pans_zooms_and_filters(report):
    page = report(samples()[:3])
    abbey = node(page, "the abbey")
    before = abbey.bounding_box()
    abbey.hover()
    page.mouse.down()
    page.mouse.move(before["x"] + before["width"] / 2 + 30, before["y"], steps=3)
    page.mouse.up()
    assert abbey.bounding_box()["x"] == pytest.approx(before["x"] + 30, abs=2)
    expect(rows(page)).to_have_count(3)
    path = page.locator(".link path").first
    length = path.evaluate("path => path.getTotalLength()")
    page.get_by_label("Zoom in").click()
    assert path.evaluate("path => path.getTotalLength()") > length
    page.get_by_role("button", name="Fit", exact=True).click()
    abbey.click()
    expect(rows(page)).to_have_count(2)
    page.get_by_label("Stop filtering by the abbey").click()
    expect(rows(page)).to_have_count(3)


def test_the_keyboard_alone_is_enough(report):
    page = report(samples()[:3])

    def press(*keys):
        for key in keys:
            page.keyboard.press(key)

    press("/")
    expect(page.get_by_label("Search tuples")).to_be_focused()
    page.locator("#drawing").focus()
    press("Tab", "ArrowRight", "Enter")
    expect(page.locator("#node")).to_contain_text("the abbey")
    expect(page.locator(".node[aria-pressed=true]")).to_be_focused()
    press("Escape", *["Tab"] * 5, "ArrowDown", "Enter")
    expect(page.locator("tr[aria-current]")).to_contain_text("does not fit")
    expect(page.locator("#text .chosen")).to_have_text("The valve does not fit the older pumps.")


def test_a_large_report_is_paged_and_says_what_it_leaves_out(report):
    readings = (f"firm{n} | hired | clerk{n}" for n in range(450))
    page = report(result(r.replace(" |", ""), r, document=r[:8]) for r in readings)
    expect(rows(page)).to_have_count(100)
    expect(page.locator(".node")).to_have_count(50)
    expect(page.locator("#drawn")).to_contain_text("50 of 900 nodes and 25 of 450 edges")
    page.get_by_label("Page of tuples", exact=True).fill("5")
    page.keyboard.press("Enter")
    expect(rows(page)).to_have_count(50)
    rows(page).last.click()
    expect(page.locator("#text .chosen")).to_have_text("firm449 hired clerk449")
    expect(page.locator("#text .chosen")).to_be_in_viewport()
    page.get_by_role("button", name="Subject").click()
    page.locator("#text mark").get_by_text("firm448").click()
    expect(page.locator("tr[aria-current]")).to_contain_text("firm448")
    page.get_by_label("Most nodes to draw").select_option("250")
    expect(page.locator(".node")).to_have_count(250)


@pytest.mark.parametrize("results", [[], [result("")], [result("Hello.")]])
def test_a_report_of_nothing_opens(report, results):
    expect(report(results).locator("#matches")).to_have_text("0 tuples")


def test_a_rendering_lights_one_tuple_and_leaves_its_host_alone(page):
    shown = render(result("Ada sold wool and silk", "Ada | sold | wool", "Ada | sold | silk"))
    page.set_content(f"<!doctype html><mark id=host>host</mark>{shown}")
    assert style(page.locator("#host"), "backgroundColor") == "rgb(255, 255, 0)"
    page.locator(".q-tuple").last.focus()
    marks = page.locator(".q-text mark").all()
    unlit = [mark.text_content() for mark in marks if "/ 0)" in style(mark, "backgroundColor")]
    assert unlit == ["wool"]
