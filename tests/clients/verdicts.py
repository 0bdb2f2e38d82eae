"""Prints what Python's client makes of a passing and a failing assertion. Takes an endpoint and a site."""
import sys

from playwright.sync_api import expect, sync_playwright

with sync_playwright() as playwright:
    page = playwright.chromium.connect(sys.argv[1]).new_page()
    page.goto(sys.argv[2])
    page.get_by_role("button").click()
    expect(page.get_by_role("heading")).to_have_text("Clicked")
    print("passed", page.evaluate("1 + 1"), page.request.get(sys.argv[2]).status)
    try:
        expect(page.get_by_role("heading")).to_have_text("Bye", timeout=200)
    except AssertionError as error:
        print("failed", error)
