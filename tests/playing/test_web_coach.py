"""The coach and the explorer in a real browser."""

import re

import pytest
from playwright.sync_api import expect

from . import test_web_page
from .helpers import HAND
from .test_web_page import NAME, PHONES, phase

pytestmark = pytest.mark.slow

table = test_web_page.table

STOPS = f"""
version = 2
names = ["Asha", "{NAME}"]
[[hands]]
deal = "9s 9h 4c | ??"
actions = ["0 chaal", "1 look", "1 chaal", "0 look"]
"""


def drawn(page):
    """Wait for the explorer's chart, and return its columns."""
    expect(page.locator("#spot")).to_have_attribute("aria-busy", "false")
    return page.locator(".plays > div")


def choose(page, move):
    steps = page.locator(".past button").count()
    page.locator("#onward-moves button", has_text=move).click()
    expect(page.locator(".past button")).to_have_count(steps + 1)


def test_packing_the_worst_hand_is_sound_and_a_failed_review_is_tried_again(table):
    page = table("--seed", 1130, "--hands", 1, "--against", "pretrained", "textbook", "odds")
    page.click("#start")
    assert phase(page) == "turn"
    page.click("#look")
    expect(page.locator(".own .face")).to_have_count(3)
    assert phase(page) == "turn"
    page.click("#hint")
    expect(page.locator("#prompt")).to_have_text(re.compile(r"Sound play: pack 9\d%\."))
    expect(page.locator("#coach .exploit")).to_contain_text("It is a bluff")

    page.get_by_role("link", name="Explore with every hand").click()
    expect(drawn(page).first).to_have_class("held chosen")
    page.click("#close-explorer")
    assert phase(page) == "turn"

    page.route("**/api/review/1", lambda route: route.abort(), times=1)  # and no one need ask
    page.click("#pack")
    expect(page.locator("#coach .heading").last).to_contain_text("Pack: ✓ sound")
    page.route("**/api/review/1", lambda route: route.abort(), times=2)
    page.click("#next")
    page.get_by_role("button", name="Try again").click()
    expect(page.locator("#costliest")).to_contain_text("Clear mistakes: 0 of 2 decisions")
    shown = page.locator("#costliest .parts b").all_inner_texts()
    figures = [int(each.split()[0].replace("\N{MINUS SIGN}", "-")) for each in shown]
    assert (figures[0], figures[2], sum(figures[1:])) == (-10, 0, -10)


def test_a_historys_review_is_in_view_on_a_phone_and_advises_where_it_stops(table, tmp_path):
    page = table()
    page.set_input_files("#file", HAND)
    for size in PHONES:
        page.set_viewport_size(size)
        expect(page.locator("#coach .current .heading")).to_be_in_viewport(ratio=1)
        expect(page.locator("#move-after")).to_be_in_viewport(ratio=1)

    page.click("#close-replay")
    (tmp_path / "stops.toml").write_text(STOPS)
    page.set_input_files("#file", tmp_path / "stops.toml")
    pending = page.locator("#coach .decision", has_text="Your turn")
    expect(pending).to_contain_text(f"or better for {NAME}")
    history = page.url
    pending.get_by_role("link").click()
    expect(drawn(page).and_(page.locator(".held"))).to_have_attribute("title", re.compile("nines"))
    expect(page.locator(".past")).to_contain_text(f"{NAME} looked")
    assert page.locator("img").count() == 0
    page.click("#close-explorer")
    expect(page).to_have_url(history)


def test_a_line_is_clicked_through_under_chosen_rules(table):
    page = table()
    page.click("#explore")
    page.select_option("#explore-Seats", label="3")
    expect(page.locator("#line")).to_contain_text("pot of 30")
    page.select_option("#explore-Agent", label="Tight")
    expect(page.locator(".figures")).to_contain_text("Rivals play as tight")
    choose(page, "Look")
    drawn(page).first.click()
    expect(page.locator(".figures .values")).to_contain_text("Pack100%")
    drawn(page).last.click()
    expect(page.locator(".figures select")).to_have_value("Trail of twos to aces")
    expect(page.locator(".figures .values")).to_contain_text("Pack0%")
    for move in ("Chaal", "Look", "Sideshow", "Seat 1 loses"):
        choose(page, move)
    page.reload()
    expect(page.locator("#line")).to_contain_text("Seat 2 to act, blind, for a pot of 70")
    drawn(page)
    for size in PHONES:
        page.set_viewport_size(size)
        assert page.evaluate("document.documentElement.scrollWidth") <= size["width"]
    page.go_back()
    expect(page.locator("#line")).to_contain_text("Seat 0 to act, seen")

    page.goto(page.url.partition("#")[0] + "#explore/nonsense")
    page.get_by_role("link", name="Start afresh").click()
    expect(page.locator("#line")).to_contain_text("Seat 0 to act, blind, for a pot of 40")


def test_a_spot_is_solved_from_the_page(table):
    page = table()
    page.click("#explore")
    page.select_option("#explore-Table", label="Three way")
    expect(page.locator("#line")).to_contain_text("pot of 30")
    page.select_option("#explore-Agent", label="Caller")
    expect(page.locator(".figures")).to_contain_text("Rivals play as caller")
    choose(page, "Look")
    drawn(page).first.click()
    expect(page.locator(".figures .values")).to_contain_text("Pack0%")

    page.click("#solve")
    expect(page.locator("#solving progress[value]")).to_be_visible()
    expect(page.locator(".figures")).to_contain_text("Rivals play as the solution")
    drawn(page).first.click()
    expect(page.locator(".figures .values")).to_contain_text(re.compile(r"Pack([5-9]\d|100)%"))
    choose(page, "Chaal")
    expect(page.locator("#spot h2").first).to_have_text("Seat 1, blind")
    expect(page.locator(".figures")).to_contain_text("Rivals play as the solution")
    page.get_by_role("button", name="The deal").click()
    expect(page.locator(".figures")).to_contain_text("Rivals play as caller")
