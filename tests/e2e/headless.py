"""Headless Chromium, which keeps a log of its console."""

import os
import shutil

from selenium import webdriver
from selenium.webdriver.chrome.service import Service


def chromium(logs_requests=False):
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in ["headless", "disable-gpu", "disable-quic", "no-first-run", "disable-background-networking",
                 "disable-component-update", "disable-sync", "disable-dev-shm-usage",
                 *(["no-sandbox"] if os.geteuid() == 0 else [])]:
        options.add_argument(f"--{flag}")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL" if logs_requests else "OFF"})
    return webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)
