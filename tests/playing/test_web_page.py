"""The table in a real browser, served by the real command."""

import re
import signal

import pytest
from playwright.sync_api import expect

import teenpatti_env as tp

from .helpers import HAND, ILLEGIBLE, leave, serving

pytestmark = pytest.mark.slow

NAME = "<img src=x>&amp;"
LAPTOP = {"width": 1280, "height": 720}
PHONES = [{"width": w, "height": h} for w, h in ((320, 568), (375, 700), (568, 320), (740, 360))]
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
    """Yields `open(*flags)`, which starts the command and returns a page at its address.

    Called again, it first kills that command, and starts the next one at the same address.
    """
    servers, faults = [], []
    context = browser.new_context(viewport=LAPTOP)
    context.set_default_timeout(PATIENCE)
    expect.set_options(timeout=PATIENCE)
    context.add_init_script("if (location.host) localStorage.pace ??= 0")
    context.on("weberror", lambda error: faults.append(error.error))

    def open_table(*flags):
        flags = "--save", tmp_path / "match.toml", *flags
        if servers:
            killed = servers.pop()
            killed.kill(signal.SIGKILL)
            flags += "--port", killed.match[2]
            leave(killed)
            expect(context.pages[0].get_by_role("alert")).to_contain_text("carry your match on")
            servers.append(serving(*flags))
            return context.pages[0]
        servers.append(serving(*flags))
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
    for size in PHONES:
        page.set_viewport_size(size)
        log, box = (page.locator(each).bounding_box() for each in ("#scroll", "#story"))
        assert log["y"] + log["height"] <= box["y"] + box["height"]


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
    _all_have_room(page, ".seat, .pot, .move:visible", 1 + opponents + 1 + 6)
    for button in ("#leave", "#really-leave", "#step-through"):
        page.click(button)
    expect(page.locator("#coach .decision").first).to_be_visible()
    _all_have_room(page, ".seat, .pot, .steps button", 1 + opponents + 1 + 4)


def _all_have_room(page, selector, count):
    for size in (LAPTOP, *PHONES):
        page.set_viewport_size(size)
        assert page.evaluate("document.documentElement.scrollWidth") <= size["width"]
        boxes = [each.bounding_box() for each in page.locator(selector).all()]
        assert len(boxes) == count
        assert page.evaluate(ILLEGIBLE) == []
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
    page.set_input_files("#file", HAND.parent / "table.jpg")
    expect(page.get_by_role("alert")).to_have_text(
        "Not a hand history, which is a text file with hands in it"
    )
    (tmp_path / "large.jpg").write_bytes(bytes(9 << 20))
    page.set_input_files("#file", tmp_path / "large.jpg")
    expect(page.get_by_role("alert")).to_contain_text("too large to be a hand history")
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
    expect(page.locator("#coach")).to_contain_text("leaves out your cards")

    page.click("#close-replay")
    page.click("#watch")
    expect(page.locator("#next")).to_have_text("See the standings")
    expect(page.locator("#table .card.face")).to_have_count(12)
    assert tp.History.load(tmp_path / "match.toml").finished


def set_pace(page, ms):
    option = f"new Option('Test', {ms}, true, true)"
    page.evaluate(f"document.getElementById('pace').append({option})")


def test_a_pause_outlasts_a_reload_but_not_its_match_and_only_what_was_seen_counts(table):
    page = table("--against", "tight", "--seed", 1)
    page.check("#Opponents-2")
    page.evaluate("localStorage.pace = document.getElementById('pace').value = 1500")
    page.click("#watch")
    page.click("#pause")
    moves = page.locator("#log li").count()
    page.wait_for_timeout(3000)  # two moves' time
    page.reload()
    expect(page.locator("#pause")).to_have_text("Play on")
    page.wait_for_timeout(500)
    assert page.locator("#log li").count() == moves
    page.click("#leave")
    page.click("#really-leave")
    expect(page.locator("#progress")).to_have_text("0 of 15 hands")
    page.reload()
    page.click("#again")
    expect(page.locator("#Opponents-2")).to_be_checked()
    page.click("#watch")
    expect(page.locator("#pause")).to_have_text("Pause")
    expect(page.locator("#log li").nth(1)).to_be_attached()


def test_a_killed_server_is_started_again_and_the_match_goes_on(table, tmp_path):
    flags = "--against", "caller", "--players", 2, "--hands", 3
    page = table(*flags)
    page.click("#start")
    for key in "pnl":
        phase(page)
        page.keyboard.press(key)
    expect(page.locator(".own .face")).to_have_count(3)
    assert phase(page) == "turn"
    before = [page.inner_text(each) for each in ("#table", "#log")]
    page = table(*flags)
    expect(page.locator("#became")).to_have_text("It stopped in hand 2 of 3, with you 10 down.")
    expect(page.locator("#whereabouts")).to_contain_text(str(tmp_path / "match.toml"))
    page.click("#resume")
    assert phase(page) == "turn"
    assert [page.inner_text(each) for each in ("#table", "#log")] == before
    page.click("#pack")
    assert phase(page) == "between"
    assert tp.History.load(tmp_path / "match.toml").net == (-20, 20)


def test_the_set_up_page_changes_nothing_unasked_and_seats_who_was_chosen(table):
    page = table()
    expect(page.locator("#Difficulty-medium")).to_be_checked()
    for section in ("#who", "#house"):
        page.click(f"{section} summary")
    page.check("#Difficulty-easy")
    suits = page.get_by_label("Suits break ties")
    suits.select_option("yes")
    page.check("#Variant-joker")
    expect(suits).to_have_count(0)
    chosen = """() => [...document.querySelectorAll("#setup :is(:checked, :disabled)")]
        .map((each) => each.id || each.text)"""
    before, second = page.evaluate(chosen), page.get_by_label("Opponent 2").first
    second.select_option(label="nash: the two-player solution")
    expect(page.locator("#own-table")).to_contain_text("2 players; unlimited chips")
    second.select_option(label="easy: a beginner")
    assert page.evaluate(chosen) == before
    page.click("#start")
    expect(page.locator(".seat small")).to_have_text(["", "easy", "easy", "easy"])
    expect(page.locator("#variant")).to_have_text("Joker: cards of the turned-up rank are wild")

    page.click("#leave")
    page.click("#really-leave")
    page.click("#again")
    second.select_option(label="nash: the two-player solution")
    page.click("#start")
    expect(page.locator(".seat small")).to_have_text(["", "nash"])


def test_the_chips_add_up_at_every_moment_of_a_show_and_a_lost_tie_is_explained(table):
    page = table("--seed", 31, "--variant", 999, "--against", "caller", "--players", 2)
    page.click("#start")
    assert phase(page) == "turn"
    set_pace(page, 100)
    page.evaluate("""() => {
        window.totals = new Set();
        const chips = (node) => Number(node.textContent.replace(/\\D/g, ""));
        const count = () => [...document.querySelectorAll(".stack, .pot:not(.result)")].map(chips);
        const add = () => totals.add(count().reduce((a, b) => a + b));
        new MutationObserver(add).observe(document.body, { subtree: true, childList: true });
    }""")
    page.click("#show")
    expect(page.locator("#prompt")).to_contain_text("whoever calls a show loses a tie")
    assert page.evaluate("[...totals]") == [2000]


SHORT_STACK = """
version = 2
names = ["You", "Amit (big)", "Amit (small)"]
[rules]
chips = 1000
variant = "ak47"
[[hands]]
stacks = [25, 3000, 500]
deal = "Qs Qh 4d | Js Jh Jd | 9c 5d 2s"
actions = ["look", "chaal", "chaal", "show"]
"""


def test_a_side_pot_wild_cards_and_whole_names_are_shown(table, tmp_path):
    page = table()
    (tmp_path / "short.toml").write_text(SHORT_STACK)
    page.set_input_files("#file", tmp_path / "short.toml")
    for moves in range(1, 5):
        expect(page.locator("#log li")).to_have_count(moves)
        page.keyboard.press("ArrowRight")
    expect(page.locator(".pot")).to_have_text("You won45")
    expect(page.locator(".seat .who b")).to_have_text(["You", "Amit (big)", "Amit (small)"])
    expect(page.locator(".seat.winner .who b")).to_have_text(["You"])
    expect(page.locator(".bubble")).to_have_text(["Won 45", "Side pot 20", ""])
    expect(page.locator("#log")).to_contain_text("all-in, to win at most 45")
    expect(page.locator(".card.wild")).to_have_attribute("aria-label", "4 of diamonds, wild")
    for size in PHONES:
        page.set_viewport_size(size)
        assert page.evaluate(ILLEGIBLE) == []


def test_skipping_twice_does_not_deal(table):
    page = table("--against", "caller", "tight", "--seed", 1)
    page.click("#start")
    assert phase(page) == "turn"
    set_pace(page, 1e6)
    page.keyboard.press("p")
    expect(page.locator("#skip")).to_be_visible()
    page.keyboard.press("n")
    assert phase(page) == "between"
    page.keyboard.press("n")
    expect(page.locator("#next")).to_be_enabled()
    expect(page.locator("#progress")).to_have_text("Hand 1 of 15")
    page.keyboard.press("n")
    expect(page.locator("#progress")).to_have_text("Hand 2 of 15")


def test_a_slow_answer_shows_that_the_table_is_working(table):
    page = table()
    expect(page.locator("#working")).to_be_hidden()  # once it has warmed up
    held = []
    page.route("**/api/state", lambda route: held.append(route))
    page.click("#start")
    expect(page.locator("#working")).to_be_visible()
    held[0].continue_()
    assert phase(page) == "turn"
    expect(page.locator("#working")).to_be_hidden()
