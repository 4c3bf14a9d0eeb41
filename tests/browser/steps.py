"""What a person does in the page."""

from playwright.sync_api import expect


def open_tab(page, name):
    page.get_by_role("tab", name=name, exact=True).click()


def field(page, label):
    return page.get_by_label(label, exact=True).locator("visible=true")


def choose(page, label, option):
    field(page, label).click()
    page.get_by_role("option", name=option, exact=True).click()


def upload(page, box, *paths):
    """Into the file box with this id, in place of what it holds."""
    clear = page.locator(box).get_by_label("Clear")
    if clear.count():
        clear.click()
    page.locator(f"{box} input[type=file]").set_input_files(paths)
    expect(page.locator(f"{box} .file-preview a")).to_have_count(len(paths))


def download(page, clickable):
    with page.expect_download() as started:
        clickable.click()
    return started.value.path()


def submit(page, file, method, team=None):
    upload(page, "#predictions", file)
    if team is not None:
        field(page, "Team").fill(team)
        field(page, "Token").fill("")
    field(page, "Method").fill(method)
    page.locator("#send").click()
    expect(page.locator("#receipt")).to_contain_text(f"Accepted: {method}")
