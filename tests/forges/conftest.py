import shlex

import pytest

from tests.forges.gitea import PASSWORD, URL, running_gitea
from tests.forges.hosted import Hosted
from tests.programs import chromium, missing

QUIET = ("--disable-background-networking", "--disable-component-update", "--disable-gpu")


@pytest.fixture(scope="session")
def gitea(sealed_environment):
    with running_gitea() as gitea:
        yield gitea


@pytest.fixture
def hosted(gitea):
    """An empty repository."""
    return Hosted.create(gitea)


@pytest.fixture
def signed_in(gitea, tmp_path):
    """`signed_in(user)` is a Playwright page of a Chromium that runs beside Gitea."""
    playwright = pytest.importorskip("playwright.sync_api", reason=missing("playwright"))
    launcher = tmp_path / "chromium"
    launcher.write_text(f'#!/bin/sh\nexec {shlex.join((*gitea.inside, chromium()))} "$@"\n')
    launcher.chmod(0o755)
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=launcher, args=QUIET)

        def page_of(user):
            page = browser.new_page()
            page.goto(f"{URL}/user/login")
            page.fill("#user_name", user)
            page.fill("#password", PASSWORD)
            with page.expect_navigation():
                page.press("#password", "Enter")
            return page

        yield page_of
        browser.close()
