"""The table in Firefox, which Playwright can drive only in a build of its own."""

import shutil

import pytest

import teenpatti_env as tp

from .helpers import HAND, ILLEGIBLE, leave, serving

pytestmark = pytest.mark.slow

PHONE = {"width": 320, "height": 568}
OFFLINE = {
    "app.normandy.enabled": False,
    "app.update.disabledForTesting": True,
    "browser.region.update.enabled": False,
    "datareporting.healthreport.uploadEnabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "extensions.update.enabled": False,
    "media.gmp-manager.updateEnabled": False,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.dns.disabled": True,  # for whatever has no switch of its own
    "network.proxy.type": 0,
    "network.trr.mode": 5,
    "toolkit.telemetry.enabled": False,
}


@pytest.fixture
def firefox(monkeypatch):
    program, driver = (
        shutil.which("firefox-esr") or shutil.which("firefox"),
        shutil.which("geckodriver"),
    )
    if not (program and driver):
        pytest.skip("firefox and geckodriver are not both on PATH")
    monkeypatch.setenv("SE_OFFLINE", "true")
    monkeypatch.setenv("SE_AVOID_STATS", "true")
    from selenium import webdriver

    options = webdriver.FirefoxOptions()
    options.binary_location, options.enable_bidi = program, True
    options.add_argument("-headless")
    for name, value in OFFLINE.items():
        options.set_preference(name, value)
    with webdriver.Firefox(options, webdriver.FirefoxService(driver)) as browser:
        yield browser


@pytest.fixture
def address(tmp_path):
    flags = "--seed", 1, "--hands", 2, "--stacks", 35, 500, 500, 500
    server = serving("--save", tmp_path / "match.toml", *flags)
    yield server.match[1]
    server.sendcontrol("c")
    assert leave(server)[0] == 0


def test_a_match_is_set_up_played_replayed_and_explored(firefox, address, tmp_path):
    from selenium.webdriver import ActionChains
    from selenium.webdriver.support.wait import WebDriverWait

    def find(selector):
        return WebDriverWait(firefox, 120, 0.05).until(
            lambda _: firefox.find_element("css selector", selector)
        )

    def press(key):
        ActionChains(firefox).send_keys(key).perform()

    def phase():
        return find("#controls[data-phase]:not([data-phase=waiting])").get_attribute("data-phase")

    firefox.get(address)
    for choice in ("#Difficulty-easy", "#Variant-lowest_joker", "#start"):
        find(choice).click()
    assert phase() == "turn"
    press("l")
    find(".own .card.wild")
    assert phase() == "turn"
    for width, height in ((320, 568), (740, 360), (1280, 720)):
        size = {"width": width, "height": height}
        firefox.browsing_context.set_viewport(firefox.current_window_handle, size)
        assert firefox.execute_script(f"return {ILLEGIBLE}") == []
        assert firefox.execute_script("return document.documentElement.scrollWidth") <= width
    press("h")
    find("#coach .decision")
    find("#pace option[value='0']").click()
    while (now := phase()) != "over":
        press("n" if now == "between" else "a" if find("#accept").is_displayed() else "c")
    assert "all-in, to win at most" in find("#log").get_attribute("textContent")
    press("n")
    find("#chart polyline")
    assert tp.History.load(tmp_path / "match.toml").names[1] == "Asha (easy)"

    find("#again").click()
    find("#file").send_keys(str(HAND))
    find("[data-screen=replay] #coach .decision")

    find("#coach .current summary").click()
    find("#coach .current a.button").click()
    find("#spot[aria-busy=false] .whole")
    find("#onward-moves [data-action=look]").click()
    find("#spot[aria-busy=false] .plays > :last-child").click()
    assert find(".figures select").get_attribute("value") == "Trail of twos to aces"
    firefox.browsing_context.set_viewport(firefox.current_window_handle, PHONE)
    assert firefox.execute_script("return document.documentElement.scrollWidth") <= PHONE["width"]
    assert not find("#notice").is_displayed()
