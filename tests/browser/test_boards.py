import csv

from playwright.sync_api import expect

from ccbench.board import visitor
from ccbench.board.store import open_board
from tests.browser.steps import choose, download, field, open_tab, submit, upload
from tests.webapp.serving import HOSTILE_NAMES, PUBLISHED_MEANS, add_board, make_truth, predictions


def test_a_newcomer_sees_a_ranked_board_and_its_entries(server, page):
    with open_board(server.home) as board:
        by_aurc = [s.entry.method for s in visitor.leaderboard(board, "starter", "aurc").standings]
    page.goto(server.url)
    expect(page.locator("#leaderboard")).to_contain_text("rendered from spectra")
    expect(page.locator("#leaderboard figure svg")).to_be_visible()
    page.get_by_role("radio", name="Uncertainty").click()
    expect(page.locator("#ranking th.ranked")).to_contain_text("AURC")
    expect(page.locator("#ranking .method")).to_have_text(by_aurc)
    exported = download(page, page.get_by_role("link", name="CSV")).read_text()
    assert [row["method"] for row in csv.DictReader(exported.splitlines())] == by_aurc

    page.locator("#ranking .method").nth(1).click()
    expect(page.locator("#card h2")).to_contain_text(by_aurc[1])
    held_out = ["Error distribution", "Error by uncertainty", "Risk and coverage"]
    expect(page.locator("#entry-plots h3")).to_have_text(held_out)
    expect(page.locator("#comparison")).to_contain_text("Is the lead real?")
    choose(page, "Benchmark", "starter-open")
    expect(page.locator("#entry-plots")).to_contain_text("The most uncertain images")
    thumbnail = page.locator("#entry-plots img").first
    thumbnail.scroll_into_view_if_needed()
    expect(thumbnail).not_to_have_js_property("naturalWidth", 0)

    page.set_viewport_size({"width": 375, "height": 800})
    page.wait_for_function("document.documentElement.scrollWidth <= 375")


def test_other_peoples_files_get_their_published_means(server, page, cli, real_data, monkeypatch):
    monkeypatch.setenv("CCBENCH_HOME", str(server.home))
    assert cli("benchmark", "add", "gehler-shi", real_data / "gehler-shi", "--open").code == 0
    files = real_data / "third-party-predictions"
    page.goto(f"{server.url}/?benchmark=gehler-shi&tab=submit")
    expect(page.locator("#submit")).to_contain_text("568 images")
    for file, answer in (
        ("nus-8/apap-pca", "Not accepted"),
        ("gehler-shi/fc4", "would be accepted"),
    ):
        upload(page, "#predictions", files / f"{file}.csv")
        page.get_by_role("button", name="Check the file only").click()
        expect(page.locator("#receipt")).to_contain_text(answer)

    field(page, "Team").fill("Published work")
    for method in PUBLISHED_MEANS:
        submit(page, files / "gehler-shi" / f"{method}.csv", method)
    expect(page.locator("#new-token code")).to_have_text(field(page, "Token").input_value())
    page.goto(f"{server.url}/?benchmark=gehler-shi")
    rows = page.locator("#ranking tbody tr", has_text="Published work")
    expect(rows.locator(".method")).to_have_text(list(PUBLISHED_MEANS))
    expect(rows.locator(".ranked b")).to_have_text(list(PUBLISHED_MEANS.values()))


def test_a_challenge_with_hostile_names_from_entering_to_closing(
    server, page, cli, monkeypatch, tmp_path
):
    truth = make_truth()
    add_board(server.folder, "cup", truth, text="Be *fair*.")
    page.goto(f"{server.url}/?benchmark=cup&tab=rules")
    expect(page.locator("#rules em")).to_have_text("fair")
    open_tab(page, "Submit")
    expect(page.locator("#submit")).to_contain_text("What to send to cup")
    page.get_by_role("button", name="Card: who made it").click()
    for number, name in enumerate(HOSTILE_NAMES, 1):
        field(page, "Protocol").fill(name)
        submit(page, predictions(tmp_path, truth, number / 20, 0.5 / number), name, team=name)
    submit(page, predictions(tmp_path, truth, 0.3, 0.01), "careful")
    submit(page, predictions(tmp_path, truth, 0.4), "mistake")

    open_tab(page, "My team")
    ours = page.locator("#history tbody tr")
    page.on("dialog", lambda dialog: dialog.accept())
    ours.filter(has_text="mistake").get_by_role("button", name="Withdraw").click()
    expect(ours.filter(has_text="mistake")).to_contain_text("withdrawn")
    ours.filter(has_text="careful").get_by_role("button", name="Make final").click()
    expect(ours.filter(has_text="careful").locator(".badge")).to_have_text("final")

    open_tab(page, "Leaderboard")
    expect(page.locator("#ranking .team")).to_have_text([*HOSTILE_NAMES, HOSTILE_NAMES[-1]])
    expect(page.locator("#leaderboard figure svg")).to_contain_text("<img src=x>")
    page.get_by_role("button", name="Filter the entries").click()
    choose(page, "Protocol", "<img src=x>")
    expect(page.locator("#ranking .method")).to_have_text(["<img src=x>"])
    page.locator("#ranking .method").click()
    expect(page.locator("#comparison")).to_contain_text("<img src=x>")
    expect(page.locator("img[src=x]")).to_have_count(0)

    monkeypatch.setenv("CCBENCH_HOME", str(server.home))
    assert cli("benchmark", "close", "cup").code == 0
    open_tab(page, "Leaderboard")
    expect(page.locator("#leaderboard")).to_contain_text("This is the final ranking")
    choose(page, "Protocol", "Any")
    expect(page.locator("#ranking .method")).to_have_text(["careful", "<img src=x>", "=1+1"])
    expect(page.locator("#ranking .moved")).to_have_text(["▲ 2", "no change", "▼ 2"])
