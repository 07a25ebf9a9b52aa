"""The table in a real browser, served by the real command."""

import re

import pytest
from playwright.sync_api import expect

import teenpatti_env as tp

from .helpers import HAND, leave, terminal

pytestmark = pytest.mark.slow

NAME = "<img src=x>&amp;"
LAPTOP = {"width": 1280, "height": 720}
PHONES = [{"width": w, "height": h} for w, h in ((320, 568), (375, 700), (740, 360))]
PATIENCE = 120_000  # ms: the first review may have to compile
HOME_GAME = """
version = 1
names = ["Asha", "Ravi"]
[[hands]]
deal = "?? | 7c7d4s"
actions = ["Asha look", "Asha pack"]
"""


@pytest.fixture
def table(browser, tmp_path):
    """Yields `open(*flags)`, which starts the command and returns a page at its address."""
    servers, faults = [], []
    context = browser.new_context(viewport=LAPTOP)
    context.set_default_timeout(PATIENCE)
    expect.set_options(timeout=PATIENCE)
    context.add_init_script("if (location.host) localStorage.pace ??= 0")
    context.on("weberror", lambda error: faults.append(error.error))

    def open_table(*flags):
        file = tmp_path / "match.toml"
        servers.append(terminal("play", "--web", "--no-browser", "--save", file, *flags))
        servers[0].expect(r"(http://127\.0\.0\.1:\d+/)\s")
        address = servers[0].match[1]
        context.on("request", lambda r: r.url.startswith(address) or faults.append(r.url))
        context.on("console", lambda line: "Policy" in line.text and faults.append(line.text))
        page = context.new_page()
        page.goto(address)
        expect(page.locator("#start")).to_be_focused()
        return page

    yield open_table
    context.close()
    expect.set_options(timeout=None)
    servers[0].sendcontrol("c")
    status, last_words = leave(servers[0])
    assert (status, faults) == (0, [])
    assert "Traceback" not in last_words


def phase(page):
    return page.wait_for_selector("#controls[data-phase]:not([data-phase=waiting])").get_attribute(
        "data-phase"
    )


def test_a_whole_match_is_played_by_keyboard_then_reviewed_and_replayed(table, tmp_path):
    page = table("--seed", 8, "--hands", 8, "--name", NAME)
    page.keyboard.press("Enter")
    assert phase(page) == "turn"
    expect(page.locator("#table .card.back")).to_have_count(12)
    page.keyboard.press("s")
    expect(page.locator("#prompt")).to_contain_text("a show needs exactly two players")
    page.keyboard.press("l")
    expect(page.locator(".seat.own .card.face")).to_have_count(3)
    expect(page.locator("#raise .price")).to_have_text("40")
    assert phase(page) == "turn"
    page.keyboard.press("h")
    expect(page.locator("#pack .value")).to_have_text(re.compile(r"\d+%"))
    expect(page.locator("#coach")).to_contain_text("chance of the best hand")

    while (now := phase(page)) != "over":
        if now == "between":
            expect(page.locator("#coach")).to_contain_text("Luck")
            page.keyboard.press("n")
            continue
        allowed = page.locator(".move[aria-disabled=false]:visible")
        keys = allowed.evaluate_all("buttons => buttons.map((button) => button.dataset.key)")
        page.keyboard.press(next(key for key in "lasdp" if key in keys))
    page.keyboard.press("Enter")

    history = tp.History.load(tmp_path / "match.toml")
    assert (history.finished, history.names[0]) == (True, NAME)
    own = page.locator("#standings .own")
    expect(own).to_contain_text(NAME)
    expect(own).to_contain_text(f"{1000 + history.net[0]:,}")
    expect(page.locator("#chart polyline")).to_have_count(4)
    assert page.locator("img").count() == 0
    with page.expect_download() as download:
        page.locator("#download").press("Enter")
    assert tp.History.load(download.value.path()) == history

    worst = page.locator("#costliest .decision").first
    hand = re.search(r"Hand (\d)", worst.inner_text())[1]
    worst.get_by_role("button").press("Enter")
    expect(page.locator("#progress")).to_have_text(f"Hand {hand} of 8")
    expect(page.locator("#coach .current .loss")).to_contain_text("cost")


def test_a_reload_a_second_tab_and_a_double_click_play_nothing_twice(table):
    page = table("--against", "caller", "--players", 2, "--seed", 1)
    page.dblclick("#start")
    assert phase(page) == "turn"
    page.dblclick("#chaal", delay=150)
    expect(page.locator(".pot")).to_have_text("Pot50")
    page.reload()
    expect(page.locator(".pot")).to_have_text("Pot50")
    other = page.context.new_page()
    other.goto(page.url)
    assert phase(other) == "turn"
    other.click("#pack")
    page.bring_to_front()
    bets = ["You played chaal for 10", "Asha looked", "Asha played chaal for 20"]
    expect(page.locator("#log li")).to_have_text(
        ["Asha dealt", *bets, "You packed", "Asha won 50 (all others packed)"]
    )
    page.reload()
    expect(page.locator("#next")).to_have_text("Next hand")
    page.click("#leave")
    page.click("#really-leave")
    expect(page.locator("#verdict")).to_have_text("You left the table.")


def test_the_opponents_moves_come_one_by_one_and_can_be_skipped(table):
    page = table("--against", "blind", "--seed", 1)
    page.click("#start")
    assert phase(page) == "turn"
    page.select_option("#pace", label="Slow")
    page.click("#pack")
    expect(page.locator("#log li")).to_have_count(3)
    page.click("#skip")
    assert phase(page) in ("between", "over")
    assert page.locator("#log li").count() > 100


@pytest.mark.parametrize("by", ["tap", "key"])
def test_stacks_and_the_dealer_are_set_and_the_person_looks_out_of_turn(by, table, tmp_path):
    page = table("--against", "blind", "--stacks", 500, 25, 3000, 900, "--seed", 1)
    page.click("#money summary")
    expect(page.locator("#stack-2")).to_have_value("3000")
    page.fill("#stack-3", "")
    page.get_by_label("First dealer").select_option(label="You")
    page.evaluate("document.getElementById('pace').append(new Option('Still', 1e6, true, true))")
    page.click("#start")
    expect(page.locator(".seat .stack")).to_have_text(["490", "15", "2,990", "990"])
    page.click(".own .card >> nth=-1") if by == "tap" else page.keyboard.press("l")
    expect(page.locator(".own .face")).to_have_count(3)
    page.click("#skip")
    assert phase(page) == "turn"
    expect(page.locator("#log li").nth(1)).to_have_text("You looked")
    page.click("#leave")
    page.click("#really-leave")
    expect(page.locator("#standings .own")).to_contain_text("500")
    first = tp.History.load(tmp_path / "match.toml").hands[0]
    assert (first.stacks, first.dealer, first.moves[0]) == ((500, 25, 3000, 1000), 0, (0, 1, None))


@pytest.mark.parametrize("opponents", [1, 6])
def test_no_seat_covers_another_or_leaves_the_screen(opponents, table):
    page = table("--seed", 1)
    page.check(f"#Opponents-{opponents}")
    page.check("#Variant-best_of_four")
    page.click("#open-rules")
    expect(page.locator("#table-rules")).to_contain_text("four")
    page.keyboard.press("Escape")
    page.click("#start")
    assert phase(page) == "turn"
    page.locator(".own .card").last.click()
    expect(page.locator(".own .face")).to_have_count(4)
    assert phase(page) == "turn"
    for size in (LAPTOP, *PHONES):
        page.set_viewport_size(size)
        assert page.evaluate("document.documentElement.scrollWidth") <= size["width"]
        boxes = [each.bounding_box() for each in page.locator(".seat, .pot, .move:visible").all()]
        assert len(boxes) == 1 + opponents + 1 + 6
        for index, box in enumerate(boxes):
            for start, length in (("x", "width"), ("y", "height")):
                assert 0 <= box[start] <= size[length] - box[length]
            assert not any(_overlap(box, other) for other in boxes[:index])


def _overlap(a, b):
    return all(
        a[start] < b[start] + b[length] and b[start] < a[start] + a[length]
        for start, length in (("x", "width"), ("y", "height"))
    )


def test_a_history_is_opened_and_stepped_through_and_agents_are_watched(table, tmp_path):
    page = table("--hands", 2, "--seed", 1)
    (tmp_path / "notes.txt").write_text("not a history")
    page.set_input_files("#file", tmp_path / "notes.txt")
    expect(page.get_by_role("alert")).to_contain_text("ine 1")
    page.set_input_files("#file", HAND)
    expect(page.locator("#coach .decision").first).to_be_visible()
    page.keyboard.press("ArrowRight")
    page.keyboard.press("ArrowRight")
    expect(page.locator("#log li")).to_have_count(3)
    page.reload()
    expect(page.locator("#log li")).to_have_count(3)
    page.select_option("#viewpoint", "all")
    expect(page.locator("#table .card.back")).to_have_count(0)
    page.click("#open-rules")
    expect(page.locator("#ranking li").first).to_contain_text("Trail")
    page.keyboard.press("Escape")

    page.click("#close-replay")
    (tmp_path / "home.toml").write_text(HOME_GAME)
    page.set_input_files("#file", tmp_path / "home.toml")
    expect(page.locator("#coach")).to_contain_text("leaves out this seat's cards")

    page.click("#close-replay")
    page.click("#watch")
    expect(page.locator("#next")).to_have_text("See the standings")
    expect(page.locator("#table .card.face")).to_have_count(12)
    assert tp.History.load(tmp_path / "match.toml").finished


def test_watched_agents_can_be_paused_and_the_set_up_outlasts_a_reload(table):
    page = table("--hands", 1, "--seed", 1)
    page.check("#Opponents-2")
    page.evaluate("document.getElementById('pace').value = 1500")
    page.click("#watch")
    page.click("#pause")
    moves = page.locator("#log li").count()
    page.wait_for_timeout(3000)  # two moves' time
    assert page.locator("#log li").count() == moves
    page.click("#pause")
    expect(page.locator("#log li").nth(moves)).to_be_attached()
    page.reload()
    page.click("#again")
    expect(page.locator("#Opponents-2")).to_be_checked()
