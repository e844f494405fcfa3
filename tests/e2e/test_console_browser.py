"""The console in a browser: from an alert's link to an open gate, and then every page."""

import json

import pytest
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

from console import console_section, token
from headless import chromium
from lab import DAY
from shop import signal

REASON = "known <b>fault</b>, 已知"
LONG_NAME = "a_table_whose_name_is_very_long_and_has_no_place_at_which_to_break_" + "x" * 30
# `spilling` are the cells whose content does not fit in them, as when columns lie on top of each other.
LOOK = """const page = document.documentElement;
const spills = e => e.clientWidth && e.scrollWidth > e.clientWidth + 1 && getComputedStyle(e).overflowX == 'visible';
return {
  address: location.href, status: performance.getEntriesByType('navigation')[0].responseStatus, language: page.lang,
  headings: page.querySelectorAll('h1').length, scrolls_sideways: page.scrollWidth > page.clientWidth,
  spilling: [...page.querySelectorAll('td, th, .row, .card, .verdict')].filter(spills).map(e => e.outerHTML),
};"""


@pytest.fixture(scope="module")
def browser():
    with chromium(logs_requests=True) as driver:
        yield driver


def find(browser, selector):
    return WebDriverWait(browser, 60, 0.05).until(lambda _: browser.find_element(By.CSS_SELECTOR, selector))


def texts(browser, selector):
    return [element.text for element in browser.find_elements(By.CSS_SELECTOR, selector)]


def press(browser, *keys):
    ActionChains(browser).send_keys(*keys).perform()


def tab_to(browser, selector):
    wanted = find(browser, selector)
    for _ in range(40):
        if browser.switch_to.active_element == wanted:
            return
        press(browser, Keys.TAB)
    pytest.fail(f"the keyboard does not reach {selector}")


def fill_by_keyboard(browser, within, field, text):
    """Unfolds the form if it must, fills in a field and sends it."""
    if browser.find_elements(By.CSS_SELECTOR, f"{within} summary"):
        tab_to(browser, f"{within} summary")
        press(browser, Keys.ENTER)
    tab_to(browser, f"{within} [name={field}]")
    press(browser, text, Keys.ENTER)


def fill_by_pointer(browser, within, field, text):
    for summary in browser.find_elements(By.CSS_SELECTOR, f"{within} summary"):
        summary.click()
    find(browser, f"{within} [name={field}]").send_keys(text)
    find(browser, f"{within} button").click()


def complaints(browser):
    """Since the last call. The network's are only of a reply's status."""
    return [entry["message"] for entry in browser.get_log("browser")
            if entry["level"] in ("WARNING", "SEVERE") and entry["source"] != "network"]


def assert_sound(browser, origin, language="en", status=200):
    """Of the page that is shown, and of all that the browser has done since the last call."""
    seen = browser.execute_script(LOOK)
    where = seen.pop("address")
    assert seen == {"status": status, "language": language, "headings": 1, "scrolls_sideways": False,
                    "spilling": []}, where
    assert complaints(browser) == [], where
    events = [json.loads(entry["message"])["message"] for entry in browser.get_log("performance")]
    asked = [event["params"]["request"]["url"] for event in events if event["method"] == "Network.requestWillBeSent"]
    assert asked and [url for url in asked if not url.startswith((origin + "/", "data:"))] == [], where


@pytest.mark.parametrize("width, fill", [(390, fill_by_pointer), (1280, fill_by_keyboard)], ids=["390", "1280"])
def test_from_an_alert_to_an_open_gate(shop, lab, redis, console, browser, width, fill):
    shop.both("create table customers (id int primary key, dt text, name text);"
              f"insert into customers values (1, '{DAY}', 'Zoë'), (2, '{DAY}', 'Müller'), (3, '{DAY}', 'Ann');"
              f"create table hourly (id int primary key, dt timestamp);"
              f"insert into hourly values (1, '{DAY} 23:30:00')")
    shop.create(LONG_NAME, "late")
    shop.target.sql("update customers set name = replace(replace(name, 'ë', '?'), 'ü', '?');"
                    f"update {LONG_NAME} set v = null where id = 1")
    shop.configure(f'''{{ name = "customers"; level = "L3"; owner = "crm"; }}, {{ name = "late"; deadline = "00:30"; }},
        {{ name = "{LONG_NAME}"; level = "L3"; sums = ["v"]; rules = ( {{ check = "not_null"; column = "v"; }} ); }},
        {{ name = "hourly"; partition = {{ source = "dt"; target = "dt"; grain = "hour"; }}; }}''',
                   redis=redis, top=console_section(f'url = "{console.url}";'))
    for table in ("customers", LONG_NAME):
        signal(redis, table)
    shop.tick()
    console.start()
    (link,) = [table["console_url"] for table in shop.hook.tables() if table["table"] == "customers"]
    assert shop.gate("customers").code == 1

    browser.execute_cdp_cmd("Network.clearBrowserCookies", {})
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride",
                            {"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": False})
    browser.get("about:blank")
    browser.get_log("performance")
    browser.get(link)
    assert texts(browser, "h1") == ["Sign in"] and "Müller" not in browser.page_source
    assert_sound(browser, console.url)
    fill(browser, "main", "token", token("operator_rows"))

    assert "The gate is closed" in find(browser, "#gate").text and browser.current_url == link
    (cause,) = texts(browser, ".cause")
    assert cause.startswith("characters were garbled charset") and "UTF-8" in cause
    assert texts(browser, "#rows .pairs .value") == ["Zoë", "Zo?", "Müller", "M?ller"]
    assert texts(browser, "#rows .value mark") == ["ë", "?", "ü", "?"]
    assert_sound(browser, console.url)

    fill(browser, "#accept", "reason", REASON)
    assert "Accepted" in find(browser, "#outcome").text
    assert texts(browser, "#gate h2")[0].startswith("The gate is open")
    assert texts(browser, "#gate .why") == [f"accepted by operator_rows: {REASON}"]
    assert REASON in find(browser, "#log").text
    assert_sound(browser, console.url)
    gate = shop.gate("customers")
    assert gate.code == 0 and REASON in gate.out

    ((incident,),) = shop.history.sql(f"select id from incidents where subject = '{LONG_NAME}'")
    pages = ["/", "/incidents", f"/incidents/{incident}", f"/tables/{LONG_NAME}", "/review", "/no-such-page",
             *(f"/tables/{table}/partitions/{DAY}" for table in (LONG_NAME, "hourly"))]
    for language, code in (("en", "en"), ("zh", "zh-CN")):
        for path in pages:
            browser.get(f"{console.url}{path}?lang={language}")
            assert_sound(browser, console.url, code, 404 if path == "/no-such-page" else 200)
    find(browser, "form[action$=sign-out] button").click()
    find(browser, "[name=token]")
    assert_sound(browser, console.url, "zh-CN")

    browser.execute_script("document.head.append(Object.assign(document.createElement('style'), {innerText: 'a {}'}))")
    assert "Content Security Policy" in complaints(browser)[0]
