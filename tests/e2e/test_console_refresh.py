"""Tonight keeps itself up to date in a browser, and says when it cannot."""

from selenium.webdriver.common.by import By

from console import token
from headless import chromium
from servers import wait_until
from shop import signal


def test_a_refresh_keeps_what_the_reader_is_doing(shop, redis, console):
    shop.configure(", ".join(f'{{ name = "t{number:02}"; }}' for number in range(40)), redis=redis)
    console.start()
    with chromium() as browser:
        def find(selector):
            return browser.find_element(By.CSS_SELECTOR, selector)

        def refresh():
            """Gives the warnings that are then shown."""
            wait_until(lambda: browser.execute_script("return !refreshing && refresh().then(() => true)"), "a refresh")
            return find(".refresh").text

        browser.get(console.url + "/")
        find("#token").send_keys(token("viewer") + "\n")
        wait_until(lambda: browser.execute_script("return typeof refresh == 'function'"), "the page")
        find("[name=name]").send_keys("half typed")
        browser.execute_script("arguments[0].focus()", find("[data-table=t30] .subject a"))
        scrolled = browser.execute_script("return scrollY")
        signal(redis, "t00", "running")
        assert refresh() == "" and "syncing" in find("[data-table=t00]").text
        assert browser.switch_to.active_element.text == "t30"
        assert abs(browser.execute_script("return scrollY") - scrolled) < 5 < scrolled
        assert find("[name=name]").get_attribute("value") == "half typed"
        assert [entry for entry in browser.get_log("browser") if entry["source"] in ("security", "javascript")] == []

        browser.set_network_conditions(offline=True, latency=0, throughput=0)
        assert "cannot update" in refresh()
        browser.delete_network_conditions()
        assert refresh() == ""
        browser.delete_all_cookies()
        assert "session has ended" in refresh()
