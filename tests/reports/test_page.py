"""The HTML page, in a real browser."""

import os
import re
import shutil

import pytest
from reporting import SCRIPT, awkward, lines_of_runs, project, report_in
from support import Failed

from evaltui.model.options import Options
from evaltui.model.records import CaseKey
from evaltui.reports.html import page as html_page
from evaltui.review.opening import open_review
from evaltui.views.document import Document

PHONE = {"width": 390, "height": 844}
DESKTOP = {"width": 1280, "height": 720}
FLAGS = "--disable-gpu --disable-quic --disable-background-networking --disable-component-update"
RIGHT = {"city": "Oslo", "rivers": ["Alna"], "note": "It was founded around 1040."}
CASES = {f"c/case {n}": (RIGHT, RIGHT, RIGHT | {"city": "Bergen"}) for n in range(9)} | {
    "c/fixed": (RIGHT, RIGHT | {"rivers": ["Alna", "Zambezi"]}, RIGHT),
    "c/late": (RIGHT, RIGHT, Failed("timed out")),
    "c/year": (RIGHT, RIGHT, RIGHT | {"note": "It was founded around 1400."}),
}


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs Chromium")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        is_root = hasattr(os, "geteuid") and os.geteuid() == 0
        yield playwright.chromium.launch(
            executable_path=chromium,
            args=FLAGS.split(),
            chromium_sandbox=False if is_root else None,
        )


@pytest.fixture
def show(browser, tmp_path):
    """Opens a review's page. Any complaint of the browser's fails the test."""
    complaints, pages = [], []

    def open_page(
        review, anchor="", edit=str, is_gate=False, include_same=False, only=None, **options
    ):
        path = tmp_path / f"page-{len(pages)}.html"
        policy = review.workspace.config.policy if is_gate else None
        document = Document(review, gate=policy, include_same=include_same, only=only)
        path.write_text(edit(report_in("html", document)), encoding="utf-8")
        pages.append(page := browser.new_page(**options))
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", lambda error: complaints.append(error.message))
        page.goto(path.as_uri() + anchor)
        return page

    yield open_page
    for page in pages:
        page.close()
    assert complaints == []


def is_on_screen(page, selector):
    box = page.locator(selector).first.bounding_box()
    is_seen = page.locator(selector).first.is_visible()
    return is_seen and 0 <= box["y"] <= page.viewport_size["height"] - box["height"]


def is_uncovered(locator):
    """Whether its first line is in the window with nothing drawn over it."""
    return locator.evaluate("""one => {
        const box = one.getClientRects()[0];
        return one.contains(document.elementFromPoint(box.x + 2, box.y + 2));
    }""")


def hue(page, selector):
    colour = page.eval_on_selector(selector, "one => getComputedStyle(one).color")
    red, green, _ = map(int, re.findall(r"\d+", colour))
    return "red" if red > 2 * green else "green" if green > 2 * red else "plain"


def listed(page):
    return page.locator(".case:visible > summary b").all_inner_texts()


def test_a_cause_leads_to_all_its_cases_at_the_field(folder, show):
    page = show(project(folder, CASES).review())
    cause = page.locator("#causes .cause", has_text="/city")
    assert 'expected "Oslo", B gave "Bergen" (9 times)' in cause.inner_text()
    cause.locator("summary").click()
    assert cause.locator("a").all_inner_texts() == [f"case {n}" for n in range(9)]
    cause.get_by_text("case 8").click()
    assert page.url.endswith("#c/case%208:/city")
    assert is_on_screen(page, ".field:target")
    assert page.locator(".field:target .value").all_inner_texts() == ['"Oslo"'] * 2 + ['"Bergen"']


def test_every_link_has_one_target(samples, show):
    page = show(samples.review())
    ids = page.eval_on_selector_all("[id]", "all => all.map(one => one.id)")
    links = page.eval_on_selector_all("a", "all => all.map(one => one.getAttribute('href'))")
    assert len(ids) == len(set(ids))
    assert {link[1:] for link in links} <= set(ids)


@pytest.mark.parametrize("has_script", [True, False])
def test_a_link_opens_its_case_in_a_page_made_anew(folder, show, has_script):
    first = show(project(folder, CASES).review())
    link = first.locator(".case", has_text="c/fixed").locator(".permalink a").get_attribute("href")
    more = {f"c/new {n}": (RIGHT, RIGHT, {}) for n in range(30)}
    page = show(project(folder, CASES | more).review(), link, java_script_enabled=has_script)
    assert link == "#c/fixed"
    assert is_on_screen(page, ":target .field")
    assert page.locator("#filters").is_visible() is has_script
    only_in_a = ["(nothing)", '"Zambezi"', "(nothing)"]
    assert page.locator(":target > .field .value").all_inner_texts() == only_in_a


def test_a_link_to_a_field_that_no_longer_moves_opens_its_case(folder, show):
    page = show(project(folder, CASES).review(), "#c/fixed:/city")
    assert is_on_screen(page, '[id="c/fixed"] .field')


def test_search_and_the_status_filter(folder, show):
    page = show(project(folder, CASES).review())
    page.fill("#search", "ZAMBEZI")
    assert listed(page) == ["c/fixed"]
    page.fill("#search", "1400 note")
    assert listed(page) == ["c/year"]
    assert page.locator(".case:visible .look-real").all_text_contents() == ["1040", "1400"]
    page.select_option("#status", "error")
    assert (listed(page), page.inner_text("#found")) == ([], "0 of 12 shown")
    page.fill("#search", "")
    assert listed(page) == ["c/late"]
    page.goto(page.url + "#c/fixed")  # a link wins over the filter
    page.wait_for_selector('[id="c/fixed"]')
    assert len(listed(page)) == 12


def test_a_case_shows_its_question_its_options_and_why_it_was_graded_so(folder, show):
    row = {"case": "q", "input": "Which is a gas?", "choices": ["argon", "iron"], "expected": "A"}
    a = row | {"output": "A", "grades": {"judge": 1}}
    b = row | {"output": "B", "grades": {"judge": {"value": 0, "reason": "Iron is a metal."}}}
    page = show(lines_of_runs(folder, [a], [b]).review())
    assert page.inner_text(".question .text") == "Which is a gas?"
    options = page.locator(".question li").all_inner_texts()
    assert options == ["A argon ← expected, A", "B iron ← B"]
    assert "Iron is a metal." in page.inner_text(".case")


def test_users_text_stays_text_even_without_the_policy(folder, show):
    page = show(awkward(folder).review(), edit=lambda t: t.replace("Content-Security-Policy", "x"))
    assert page.title().endswith(": a -> b")
    assert SCRIPT in page.text_content("#cases")
    assert (page.locator("script").count(), page.locator("img").count()) == (1, 0)
    for link in page.eval_on_selector_all(".permalink a", "all => all.map(one => one.href)"):
        page.goto(link)
        assert page.locator(":target").is_visible()


def test_on_a_phone_nothing_is_wider_than_the_screen_or_split_into_letters(samples, show):
    samples.write("sample_runs/v13/run.json", '{"model": "' + "x" * 300 + '"}')
    page = show(samples.review(), viewport=PHONE)
    assert is_on_screen(page, ".advice")
    page.evaluate("document.querySelectorAll('details').forEach(one => one.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    heights = page.eval_on_selector_all("td, th", "all => all.map(one => one.offsetHeight)")
    widths = page.eval_on_selector_all(".value", "all => all.map(one => one.offsetWidth)")
    assert max(heights) < 60 and min(widths) > 250


def test_dark_mode_and_print(samples, show):
    page = show(samples.review(), color_scheme="dark")

    def brightness(name):
        colour = page.evaluate(f"getComputedStyle(document.body).{name}")
        return max(map(int, re.findall(r"\d+", colour)))

    assert brightness("backgroundColor") < 60 < 200 < brightness("color")
    closed = page.locator(".case:not([open]) .body > .field").last
    assert not closed.evaluate("one => one.checkVisibility()")
    page.emulate_media(media="print")
    assert brightness("color") < 60 < 200 < brightness("backgroundColor")
    assert closed.evaluate("one => one.checkVisibility()")
    assert not page.locator("#search").is_visible()


@pytest.mark.parametrize(
    ("a", "b", "headline", "why"),
    [
        (
            "mole/runs/gpt-4o-latex",
            "claude-3.5-sonnet-latex",
            "No clear change overall",
            "/Paper Link is better",
        ),
        (
            "published/gsm8k/175b_verification.jsonl",
            "6b_finetuning.jsonl",
            "B is worse",
            "against shipping B",
        ),
    ],
)
def test_the_first_screen_answers_on_real_runs(shared, show, a, b, headline, why):
    a = shared / "data" / a
    page = show(open_review(str(a), str(a.with_name(b)), Options()), viewport=PHONE)
    assert page.inner_text("h1") == headline
    assert why in page.inner_text("header")
    assert is_on_screen(page, "header")


@pytest.mark.parametrize("expected", ["18", 18, "Nine and nine.\n#### 18"])
def test_the_answer_is_highlighted_where_it_stands_in_the_reply(folder, show, expected):
    row = {"case": "q", "expected": expected}
    a = row | {"output": "She sells 9 eggs at $2.\nThe answer is 18."}
    b = row | {"output": "26 eggs <b>are</b>\u200b left.\nThe answer is 26."}
    page = show(lines_of_runs(folder, [a], [b]).review())
    in_b = page.locator(".body > .field .value").last
    assert in_b.inner_text() == '"26 eggs <b>are</b>\\u200b left.\nThe answer is 26."'
    assert in_b.locator(".look-real").all_inner_texts() == ["26"]
    before = in_b.locator(".look-real").evaluate("one => one.previousSibling.textContent")
    assert before.endswith("The answer is ")


def test_every_regression_of_gsm8k_highlights_the_final_answer(shared, show):
    runs = shared / "data/published/gsm8k"
    a, b = (str(runs / f"{name}.jsonl") for name in ("175b_verification", "6b_finetuning"))
    replies = show(open_review(a, b, Options())).eval_on_selector_all(
        "[data-status=regressed] .body > .field .cell:last-child .value",
        """all => all.map(one => [
            one.textContent, [...one.querySelectorAll('.look-real')].map(it => it.textContent),
        ])""",
    )
    assert len(replies) == 108
    for text, highlights in replies:
        assert highlights == [re.search(r'\nA: (.*)"$', text)[1]]


def test_the_gates_verdict_leads_its_page_in_its_own_colour(folder, show):
    wrong = RIGHT | {"city": "Bergen"}
    fixed = {f"c/{n}": (RIGHT, wrong, RIGHT) for n in range(30)}
    review = project(folder, fixed | {"c/broke": (RIGHT, RIGHT, wrong)}).review()
    page = show(review)
    assert (page.inner_text("h1"), hue(page, "h1")) == ("B is better", "green")
    page = show(review, is_gate=True)
    assert (page.inner_text("h1"), hue(page, "h1")) == ("Gate failed on 1 case", "red")
    assert page.title().startswith("Gate failed")
    assert (page.inner_text(".conclusion"), hue(page, ".conclusion")) == ("B is better", "plain")
    assert "c/broke" in page.locator("section").first.inner_text()
    review.marks.decide(review.comparison.cases["c", "broke"], "waived", "known")
    page = show(review, is_gate=True)
    assert page.inner_text("h1").startswith("Gate passed")
    assert hue(page, "h1") == "green"


@pytest.mark.parametrize("include_same", [False, True])
def test_calls_that_failed_in_both_runs_are_listed_once(folder, show, include_same):
    down = {"c/down": (RIGHT, Failed("quota used up"), Failed("timed out"))}
    page = show(project(folder, CASES | down).review(), include_same=include_same)
    (line,) = page.locator("#failed li").all_inner_texts()
    assert re.fullmatch("c/down A: .*quota used up; B: .*timed out", line)
    page.click("#failed a")
    page.wait_for_selector(":target")
    assert re.search("(?s)quota used up.*timed out", page.inner_text(":target"))
    assert listed(page).count("c/down") == 1


def test_a_search_or_a_link_says_why_an_unchanged_case_is_absent(folder, show):
    review = project(folder, CASES | {"c/Case": (RIGHT, RIGHT, RIGHT)}).review()
    page = show(review)
    why = "c/Case did not move, so it is not listed."
    why += " A report made with --all or --case c/Case shows it."
    for query, said in (("case", why), (" c/Case ", why), ("case 1", ""), ("", "")):
        page.fill("#search", query)
        assert page.inner_text("#absent") == said
    page = show(review, "#c/Case:/city")
    assert page.inner_text("#absent") == why
    assert is_on_screen(page, "#absent")
    page = show(review, "#c/%", include_same=True)
    page.fill("#search", "case")
    assert (listed(page)[0], page.inner_text("#absent")) == ("c/Case", "")


def test_a_search_does_not_call_a_case_unchanged_that_had_no_room(folder, show, monkeypatch):
    monkeypatch.setattr(html_page, "LISTED_CASES", 4)
    page = show(project(folder, CASES).review())
    page.fill("#search", "year")
    assert page.inner_text("#absent").startswith("c/year (regressed) is not on this page.")


def test_an_exact_id_comes_first_and_then_goes_back(folder, show):
    cases = {f"c/d{n}": (RIGHT, RIGHT, RIGHT | {"city": "Bergen"}) for n in (10, 11, 12)}
    cases["c/d1"] = (RIGHT, RIGHT | {"city": "Bergen"}, RIGHT)
    page = show(project(folder, cases).review())
    for query in ("D1", "c/d1"):
        page.fill("#search", query)
        assert listed(page) == ["c/d1", "c/d10", "c/d11", "c/d12"]
    page.fill("#search", "d11")
    page.fill("#search", "")
    assert listed(page) == ["c/d10", "c/d11", "c/d12", "c/d1"]


@pytest.mark.parametrize("has_script", [True, False])
@pytest.mark.parametrize("viewport", [DESKTOP, {"width": 660, "height": 720}, PHONE])
def test_a_link_into_a_case_keeps_its_id_in_view(folder, show, viewport, has_script):
    right, wrong = ({f"f{n}": city for n in range(40)} for city in ("Oslo", "Bergen"))
    review = project(folder, CASES | {"c/long": (right, right, wrong)}).review()
    for anchor in ("#c/long:/f20", "#c/long"):
        page = show(review, anchor, viewport=viewport, java_script_enabled=has_script)
        assert is_uncovered(page.locator("[data-id=long] > summary b"))
        assert is_uncovered(page.locator(":target h4").first)


def test_on_a_phone_the_statistics_show_a_b_and_the_difference(samples, show):
    page = show(samples.review(), viewport=PHONE)
    page.evaluate("document.querySelectorAll('details').forEach(one => one.open = true)")
    edges = page.eval_on_selector_all(
        "#statistics td", "all => all.map(one => one.getBoundingClientRect().right)"
    )
    assert max(edges) <= PHONE["width"]
    names = page.eval_on_selector_all(
        ".figures td", "all => all.map(one => getComputedStyle(one, '::before').content)"
    )
    assert names[:3] == ['"A "', '"B "', '"B − A "']


def test_ids_sort_naturally(folder, show):
    broke, down = (RIGHT, RIGHT, RIGHT | {"city": "Bergen"}), (RIGHT, Failed("x"), Failed("x"))
    cases = {"c/d10": broke, "c/d2": broke, "c/f10": down, "c/f2": down}
    page = show(project(folder, cases).review())
    assert listed(page) == ["c/d2", "c/d10", "c/f2", "c/f10"]
    assert page.locator(".cause a").all_text_contents() == ["d2", "d10"]
    assert page.locator("#failed a").all_text_contents() == ["c/f2", "c/f10"]


def test_the_page_of_one_case_lists_no_other(folder, show):
    more = {"c/down": (RIGHT, Failed("x"), Failed("x")), "c/still": (RIGHT, RIGHT, RIGHT)}
    page = show(project(folder, CASES | more).review(), only=CaseKey("c", "still"))
    assert listed(page) == ["c/still"]
    assert "Oslo" in page.inner_text(".case")


def test_decisions_show_under_the_conclusion_and_beside_their_causes(folder, show):
    review = project(folder, CASES).review()
    assert show(review).locator(".reviewed, .mark").count() == 0
    for n in range(9):
        review.marks.decide(review.comparison.cases["c", f"case {n}"], "noise", "")
    review.marks.decide(review.comparison.cases["c", "year"], "real", "")
    page = show(review)
    assert page.inner_text(".sentence + .reviewed") == Document(review).conclusion.reviewed != ""
    marks = {
        path: page.locator(".cause", has_text=path).locator(".mark").all_inner_texts()
        for path in ("/city", "/note", "/rivers")
    }
    assert marks == {"/city": ["marked noise"], "/note": ["marked real"], "/rivers": []}
    assert listed(page)[-1] == "c/case 8"
