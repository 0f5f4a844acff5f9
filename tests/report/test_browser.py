"""The page as a reader uses it. Task a's rows sort as 2, 0, 1, 3, and its columns as 0, 2, 1."""

import base64
import json
import re
import shutil
import zlib

import pytest
from playwright.sync_api import sync_playwright

CHROMIUM = shutil.which("chromium")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs Chromium on PATH")
HIDDEN_X, CASES_X, ROWS_Y, CELL = 90, 122, 42, 24  # the heat map's layout, in pixels


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def page(browser, small):
    """The open report. An error, a dialog, or a request for anything but the page fails the test."""
    with browser.new_page(viewport={"width": 1280, "height": 900}) as page:
        problems = []
        page.on("pageerror", lambda error: problems.append(error))
        page.on("dialog", lambda dialog: (problems.append(dialog.message), dialog.dismiss()))
        page.on("console", lambda message: message.type == "error" and problems.append(message.text))
        page.on("request", lambda request: request.is_navigation_request() or problems.append(request.url))
        page.goto(small.report.as_uri())
        page.wait_for_selector("#explorer-app[aria-busy=false]")
        yield page
        assert problems == []


def text(page, selector):
    """An element's text, once the explorer has unpacked what was picked."""
    page.wait_for_selector("#explorer-app[aria-busy=false]")
    return page.text_content(selector)


def press(page, *keys):
    for key in keys:
        page.wait_for_selector("#explorer-app[aria-busy=false]")
        page.keyboard.press(key)


def click_cell(page, x, y):
    page.click("[aria-busy=false] #matrix", position={"x": x, "y": y})


def in_window(page, *selectors):
    """Whether each lies whole between the top bar and the window's edges, and no frame cuts it off."""
    page.wait_for_selector("#explorer-app[aria-busy=false]")
    seen = """(node) => new Promise((done) => new IntersectionObserver(([part]) => done(part.intersectionRatio > 0.97),
        {rootMargin: `-${document.querySelector("nav").offsetHeight}px 0px 0px`}).observe(node))"""
    return all(page.locator(selector).first.evaluate(seen) for selector in selectors)


def visit(page, fragment):
    page.goto(f"{page.url.partition('#')[0]}#{fragment}")


def colour_at(page, x, y):
    return page.evaluate(f"[...matrix.getContext('2d').getImageData({x}, {y}, 1, 1).data]")


def test_figures_show_and_nothing_overflows_a_phone(page):
    assert page.evaluate("[...document.images].map((image) => image.naturalWidth > 500)") == [True] * 3
    page.set_viewport_size({"width": 400, "height": 800})
    widths = page.evaluate("[document.documentElement.scrollWidth, innerWidth]")
    assert widths[0] <= widths[1] == 400


def test_the_heat_map_shows_verdicts(page):
    passed, failed, no_code = [0, 114, 178, 255], [246, 210, 139, 255], [187, 187, 187, 255]
    last_column = [colour_at(page, CASES_X + 2 * CELL + 4, ROWS_Y + row * CELL + 4) for row in range(4)]
    assert last_column == [passed, failed, failed, no_code]


def test_a_click_shows_the_program_the_case_and_the_verdict(page):
    click_cell(page, CASES_X + 2.5 * CELL, ROWS_Y + 2.5 * CELL)
    assert "Sample 1 on the hidden test: passed On case 1: failed" in text(page, "#status")
    assert text(page, "#detail [data-title=Case] pre") == "assert f(3) == 0"
    assert text(page, "#detail [data-title=Program] pre") == "def f(x):\n    return x + x"
    click_cell(page, HIDDEN_X, ROWS_Y + 3.5 * CELL)
    assert text(page, "#status").startswith("Sample 3 on the hidden test: no_code")
    assert "[ended by: length]" in text(page, "#detail")
    assert "crosstest show . a 3" in text(page, "#detail")


def test_the_keyboard_does_the_same(page):
    page.focus("#group")
    press(page, "Tab", "ArrowDown", "ArrowDown", "End", "ArrowRight")
    assert "Sample 1 on the hidden test: passed On case 1: failed" in text(page, "#status")
    press(page, "ArrowLeft", "ArrowUp")
    assert "Sample 0 on the hidden test: passed On case 2: passed" in text(page, "#status")
    press(page, "Home", "Tab", "Tab", "Enter")
    assert text(page, "#choices [aria-pressed=true]") == "maxpass_soft"
    assert text(page, "#status").startswith("Sample 2 on the hidden test: failed")


def test_selectors_mark_what_they_chose(page):
    assert page.evaluate("[...choices.rows].map((row) => [...row.cells].map((cell) => cell.textContent))") == [
        ["random", "4 tied", "50%"],
        ["maxpass_soft", "sample 2", "0%"],
        ["mbr_hard", "2 tied", "100%"],
        ["oracle", "2 tied", "100%"],
    ]
    page.click("#choices tr:nth-child(3) button")
    assert [colour_at(page, 72, ROWS_Y + row * CELL + 10)[3] > 0 for row in range(4)] == [False, True, True, False]


def test_a_trajectory_reads_round_by_round(page):
    page.focus("#pick-run")
    press(page, "ArrowDown")
    assert text(page, "#detail [data-title=Feedback] pre") == "feedback 1"
    page.click("#rounds button:nth-child(2)")
    assert text(page, "#status").startswith("Round 2 on the hidden test: passed")
    assert "suite 2Feedbackfeedback 2Memory for the next roundmemory 2" in text(page, "#detail")
    assert text(page, "#run-notes") == ""
    page.focus("#pick-run")
    press(page, "ArrowDown")
    assert "This arm has seen the hidden test" in text(page, "#run-notes")


def test_model_text_and_names_stay_text(page):
    shown = r"</script><img src=x onerror=alert(1)>[red]x[/red]\x1b[2J\x9b1m\u202e"
    assert text(page, "#detail [data-title=Program] pre").endswith(shown)
    assert text(page, "h1") == shown[:38]
    page.click("#next-task")
    assert text(page, "#task-prompt") == shown
    assert "crosstest show . 'b $(x)' 0" in text(page, "#detail")
    assert "an example in this prompt overlaps it" in text(page, "#run-notes")
    assert page.evaluate("document.images.length") == 3


def test_a_cell_gives_the_call_what_was_expected_and_what_came_back(page):
    click_cell(page, CASES_X + 2.5 * CELL, ROWS_Y + 2.5 * CELL)
    assert page.locator("#status dd").all_text_contents() == [
        "f(3)",
        "0",
        "6",
        "What was returned is not what was expected.",
    ]
    assert "crosstest show --case 1 . a 1" in text(page, "#detail")


def test_a_selectors_misses_are_listed_and_explained(page):
    page.select_option("#pick-selector", "maxpass_soft")
    page.select_option("#pick-show", "missed")
    assert text(page, "#task-count") == "1 of 2 tasks"
    assert page.locator("#miss pre").nth(1).text_content() == "def f(x):\n    return 2 * x"
    assert "Where maxpass_soft went wrong" in text(page, "#miss") and "1 case can tell them apart" in text(
        page, "#miss"
    )
    assert text(page, "#miss tbody code") == "assert f(3) == 0"
    page.select_option("#pick-selector", "mbr_hard")
    assert text(page, "#task-count") == "0 of 2 tasks"
    for show, listed in (
        ("selector:maxpass_soft", ["a"]),
        ("verdict:timeout", ["b $(x)"]),
        ("column:topic=sums", ["a"]),
    ):
        page.select_option("#pick-show", show)
        assert page.locator("#task-list button").all_text_contents() == listed
    page.select_option("#pick-show", "")
    page.select_option("#pick-sort", "correct")
    assert page.locator("#task-list button").all_text_contents() == ["b $(x)", "a"]


def test_a_link_a_reload_back_and_forward_restore_the_view(page, small):
    def view():
        return text(page, "#status"), page.input_value("#pick-task"), text(page, "#detail [data-title=Program] pre")

    def shows(expected):
        page.wait_for_function("(id) => document.getElementById('pick-task').value === id", arg=expected[1])
        return view() == expected

    first = view()
    click_cell(page, CASES_X + 2.5 * CELL, ROWS_Y + 2.5 * CELL)
    cell, address = view(), page.url
    page.click("#next-task")
    other = view()
    assert len({first, cell, other}) == 3
    page.goto("about:blank")
    page.go_back()
    assert shows(other)
    page.go_back()
    assert shows(cell)
    page.go_forward()
    page.reload()
    assert shows(other)
    page.goto(address)
    assert shows(cell)
    page.click("nav a[href='#findings']")
    page.reload()
    assert shows(cell)


def test_a_counterfeit_and_its_judge_can_be_read(page):
    page.select_option("#pick-show", "counterfeits")
    assert "Wrong onf(1)" in text(page, "#specimen") and "fooled and called it correct 2 times" in text(
        page, "#specimen"
    )
    assert page.locator("#specimen pre").nth(1).text_content().startswith("It looks fine. </script>")


def test_a_phone_a_dark_room_and_paper(page):
    page.set_viewport_size({"width": 390, "height": 700})
    page.locator("#matrix").evaluate("(node) => node.scrollIntoView({block: 'end'})")
    click_cell(page, CASES_X + 2.5 * CELL, ROWS_Y + 2.5 * CELL)
    page.wait_for_function("() => document.getElementById('status').getBoundingClientRect().bottom <= innerHeight + 1")
    assert page.locator("#status").bounding_box()["y"] > 0
    page.emulate_media(color_scheme="dark")
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(21, 24, 28)"
    page.emulate_media(media="print")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    clipped = "[...document.querySelectorAll('.listing .scroll')].map((node) => getComputedStyle(node).maxHeight)"
    assert set(page.evaluate(clipped)) == {"none"}
    assert page.locator("details.listing:not([open])").count() == 0


CELL_LINK = "selector=maxpass_soft&show=missed&task=a&program=1&case=1"


@pytest.mark.parametrize("size", [(1280, 600), (390, 700)])
def test_a_link_to_a_cell_brings_it_into_the_window(page, size):
    page.set_viewport_size({"width": size[0], "height": size[1]})
    assert not in_window(page, "#marker")
    visit(page, CELL_LINK)
    assert in_window(page, "#marker", "#status")
    page.evaluate("scrollTo(0, 0)")
    page.reload()
    assert in_window(page, "#marker", "#status")
    address = page.url
    page.goto("about:blank")
    page.goto(address)
    assert in_window(page, "#marker", "#status")
    page.click("nav a[href='#findings']")
    assert in_window(page, "#findings h2") and CELL_LINK in page.url
    page.go_back()
    assert in_window(page, "#marker", "#status")
    page.click("#miss tbody button")
    assert "Sample 2 on the hidden test: failed On case 1" in text(page, "#status")
    assert in_window(page, "#marker", "#status")


def test_a_search_leaves_the_cell_in_the_history_and_nothing_stands_in_for_a_task(page):
    visit(page, CELL_LINK)
    page.locator("#find").press_sequentially("zzz")
    assert text(page, "#not-found") == "No task matches." and page.is_hidden("#run")
    page.go_back()
    assert page.url.endswith(CELL_LINK) and in_window(page, "#marker")
    visit(page, "task=nope")
    assert in_window(page, "#not-found") and "no task \u201cnope\u201d" in text(page, "#not-found")
    assert page.is_hidden("#run")
    visit(page, "task=a&program=9")
    assert text(page, "#not-found") == "This run has no program 9."


def test_only_choosing_a_task_changes_it(page):
    page.select_option("#pick-sort", "correct")
    assert page.input_value("#pick-task") == "a"
    visit(page, "selector=maxpass_soft&show=missed")
    page.click("#choices button:text-is('mbr_hard')")
    assert text(page, "#task-count") == "0 of 2 tasks" and page.input_value("#pick-task") == "a"
    assert page.is_visible("#unlisted") and in_window(page, "#marker")


def with_data(page, small, tmp_path, index=lambda index: None, run=lambda run: None):
    """Open the report with its list of tasks, or its first run, changed in place."""

    def changed(change, data):
        change(value := json.loads(data))
        return json.dumps(value).replace("<", "\\u003c")

    def repacked(block):
        return base64.b64encode(zlib.compress(changed(run, zlib.decompress(base64.b64decode(block))).encode())).decode()

    html = re.sub('(?<=id="explorer-index">)[^<]*', lambda found: changed(index, found[0]), small.report.read_text())
    (tmp_path / "report.html").write_text(re.sub('(?<=id="run-0">)[^<]*', lambda found: repacked(found[0]), html))
    page.goto((tmp_path / "report.html").as_uri())


def test_tasks_that_only_one_model_solved_and_an_experiments_number(page, small, tmp_path):
    def add_rival(index):
        a, b = index["pairs"][0]["tasks"]
        a["numbers"], b["numbers"] = {"doubt": 0.25}, {"doubt": 0.5}
        tasks = [a | {"verdicts": {"f": 4}}, b | {"verdicts": {"p": 2}}]
        index["pairs"].append({"dataset": "d", "model": "n", "tasks": tasks})

    with_data(page, small, tmp_path, index=add_rival)
    page.select_option("#pick-sort", label="doubt, falling")
    assert page.locator("#task-list button").all_text_contents() == ["b $(x)", "a"]
    for label, listed in (("solved by n and not by m", ["b $(x)"]), ("solved by m and not by n", ["a"])):
        page.select_option("#pick-show", label=label)
        assert page.locator("#task-list button").all_text_contents() == listed
    page.select_option("#pick-pair", "n on d")
    assert page.input_value("#pick-task") == "a"


def test_a_miss_leads_with_the_cases_that_separate_and_counts_the_tie(page, small, tmp_path):
    def change(run):
        run["verdicts"], run["outputs"] = ["ppf", "ppf", "pfp", "nnn"], [[1, 1, 1], [1, 1, 1], [2, 2, 2], [0, 0, 0]]
        run["choices"][1]["programs"] = [2, 3]

    with_data(page, small, tmp_path, run=change)
    page.select_option("#pick-selector", "maxpass_soft")
    assert "2 programs tied for its top score, and none of them is correct." in text(page, "#miss")
    assert page.locator("#miss tbody button").all_text_contents() == ["1", "2", "0"]


def test_a_cell_claims_no_more_than_is_known(page, small, tmp_path):
    def change(run):
        run["programs"][0] = "def f(x):\n    assert x < 3"
        run["remarks"].append(["", "AssertionError"])
        run["remarked"][0][1] = 2
        run["verdicts"][1], run["remarked"][1][2] = "pff", 1

    with_data(page, small, tmp_path, run=change)
    visit(page, "task=a&program=0&case=1")
    assert text(page, "#status dl").endswith(
        "Expected0WhyThe program's own assertion failed, so the call returned nothing."
    )
    visit(page, "task=a&program=1&case=2")
    assert text(page, "#status dl") == "Last result of f6WhyAn assertion of the test failed."


def test_the_heat_map_is_a_few_keys_away(page):
    press(page, "Tab", "Enter")
    page.wait_for_selector("#matrix:focus")
    assert in_window(page, "#marker")
    page.focus("#task-list button")
    press(page, "ArrowDown", "Enter")
    assert page.input_value("#pick-task") == "b $(x)"
    assert page.locator("#task-list button[tabindex='0']").all_text_contents() == ["b $(x)"]


def test_a_phone_shows_whole_rows_and_readable_figures(page):
    page.set_viewport_size({"width": 390, "height": 700})
    page.select_option("#pick-selector", "maxpass_soft")
    page.evaluate("document.querySelectorAll('details').forEach((node) => (node.open = true))")
    too_wide = (
        "(nodes) => nodes.filter((node) => node.scrollWidth > node.clientWidth + 1).map((node) => node.innerText)"
    )
    assert page.locator(".scroll, .finding").evaluate_all(too_wide) == []
    assert page.evaluate(
        "[...document.images].every((one) => one.getBoundingClientRect().width > 0.45 * one.naturalWidth)"
    )


def test_a_filtered_table_says_so_on_paper_and_a_link_to_a_row_shows_it(page, small, tmp_path):
    html = small.report.read_text().replace('<div class="scroll" tabindex="0">', '<input class="filter"><div>', 1)
    (tmp_path / "report.html").write_text(html)
    page.goto((tmp_path / "report.html").as_uri())
    page.locator(".listing").first.evaluate("(node) => (node.open = true)")
    page.locator(".listing .filter").first.fill("no such row")
    page.emulate_media(media="print")
    assert re.fullmatch(r"Filtered by .no such row.: 0 of \d+ rows? shown.", page.inner_text(".filtered:visible"))
    page.emulate_media(media="screen")
    page.locator(".listing tbody tr").first.evaluate("(row) => (row.id = 'row')")
    page.locator("nav a").first.evaluate("(link) => (link.href = '#row')")
    page.locator("nav a").first.click()
    assert in_window(page, "#row.target td") and page.locator(".filtered:visible").count() == 0
