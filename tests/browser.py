"""Debian's Chromium, kept to loopback and files."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

_NO_OTHER_HOSTS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
PHONE = {"width": 390, "height": 720}
MARKUP = "</script><img src=x onerror=alert(1)> <b>hi</b>"


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        path = shutil.which("chromium")
        with playwright.chromium.launch(executable_path=path, args=_NO_OTHER_HOSTS) as browser:
            yield browser


def is_too_wide(page):
    return page.evaluate("document.documentElement.scrollWidth > innerWidth")
