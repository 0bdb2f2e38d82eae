from playwright.sync_api import Page, expect


def test_search(page: Page) -> None:
    page.goto("/index.html")
    page.get_by_placeholder("Search").fill("flor")
    expect(page.get_by_role("status")).to_have_text("40 orders")
