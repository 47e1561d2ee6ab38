import json
import shutil
from dataclasses import replace

import pytest
from playwright.sync_api import expect, sync_playwright

from commands import FIXTURE, HOSTILE, run, write
from simulated import SKAINET, failed, quick_tests, report_of, simulated
from skainet_parity.base.contract import TARGETS
from skainet_parity.fixtures.known_failures import load_known_failures
from skainet_parity.kotlin.api import EVERYTHING
from skainet_parity.kotlin.emit.plan import plan
from skainet_parity.kotlin.emit.roll_call import called, class_of, function_of
from skainet_parity.oracles.loading import load_with_tolerances
from skainet_parity.reports import html, known_failures

pytestmark = pytest.mark.toolchain
TIE = "soft-argmax-signed-zeros-of-two-columns"
LITERALS = ["threshold-literal-0-1", "threshold-literal-0-3", "threshold-literal-0-6"]


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update", "--disable-quic", "--disable-sync"]
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet)


def gradle_results(folder, done):
    """The run's results as a build's test tasks leave them."""
    for target, results in done.results.items():
        lines = [
            f'<testcase classname="{class_of(kind)}" name="{function_of(name)}"/>'
            for kind in {test.kind for test in done.tests}
            for name in called([kind], EVERYTHING)
        ]
        for test in done.tests:
            wrong = ";".join(f"{each.step}:{each.reading}:{each.answer}" for each in results[test.key].wrong_answers)
            failure = f'<failure type="AssertionError" message="Case&#10;wrong[{wrong}]"/>' if wrong else ""
            lines.append(f'<testcase classname="{test.qualified_class}" name="{test.function}">{failure}</testcase>')
        write(folder / f"{target}Test/TEST-all.xml", f"<testsuite>{''.join(lines)}</testsuite>")


@pytest.fixture(scope="module")
def pages(shipped_suite, tmp_path_factory):
    folder = tmp_path_factory.mktemp("html")
    tests = quick_tests(shipped_suite)
    hazardous = simulated(tests, SKAINET, TARGETS)
    listed = write(folder / "known.yaml", known_failures.text(report_of(hazardous)))
    runs = {
        "red": simulated(tests, ["every-argmax-ties-go-last", *SKAINET], TARGETS),
        "green": simulated(tests),
        "known": replace(hazardous, known=load_known_failures(listed, shipped_suite)),
        "incomplete": replace(hazardous, results=hazardous.results | {"js": {}}, problems=["On js, it timed out."]),
    }
    for name, done in runs.items():
        write(folder / f"{name}.html", html.page(report_of(done)))
    compact = plan(shipped_suite.where(lambda case: case.compact))
    gradle_results(folder / "build", simulated(compact, ["threshold-inclusive"], ["jvm", "linuxX64"]))
    run("report", folder / "build", "--html", folder / "gradle.html", status=1)
    return folder


@pytest.fixture
def visit(browser, pages):
    """Opens a page. It must load nothing else, and its script must not fail."""
    contexts, troubles = [], []

    def open_page(name, view="", **options):
        contexts.append(browser.new_context(permissions=["clipboard-read", "clipboard-write"], **options))
        page, address = contexts[-1].new_page(), (pages / f"{name}.html").as_uri()
        page.on("pageerror", lambda error: troubles.append(error))
        page.on("request", lambda request: request.url.startswith(address) or troubles.append(request.url))
        page.goto(address + view)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not troubles


def shown(page):
    return page.locator(".case:not([hidden]) > summary code").all_text_contents()


def test_the_page_leads_with_core_and_hazards_and_their_causes(visit):
    page = visit("red")
    assert page.inner_text("h1") == "FAILED"
    assert [text.partition(":")[0] for text in page.locator(".levels a").all_inner_texts()] == ["core", "hazards"]
    assert page.locator(".cause.core").count() == 1
    assert page.locator(".cause.hazard").count() == len(SKAINET)
    first = page.locator(".cause").first.inner_text()
    for part in ("a tie to the highest index", "The lowest index wins a tie", "Change", "a tie of columns 0, 1"):
        assert part in first


def test_a_failure_shows_the_ports_value_and_the_deciding_samples(visit):
    case = visit("red", f"#case={TIE}").locator(".case[open]")
    assert case.locator(".answers tr").nth(1).locator("td").all_inner_texts()[1:] == ["1.0", "0.5"]
    assert "[-0.0, 0.0]" in case.inner_text()
    accepted = visit("red", "#case=nan-in-every-column").locator(".case[open]")
    assert accepted.locator(".answers td").all_inner_texts()[1:] == ["refused", "accepted"]
    assert "A port must refuse it" in accepted.inner_text()
    assert "It is refused" not in accepted.inner_text()


def test_every_count_leads_to_that_many_cases(visit):
    counts = visit("red").evaluate(
        """[...document.querySelectorAll(".matrix td a, .cause h3 a")].map((link) => {
            link.click();
            return [parseInt(link.textContent), document.querySelectorAll(".case:not([hidden])").length];
        })"""
    )
    assert len(counts) > 100
    assert [said for said, _ in counts] == [found for _, found in counts]


def test_the_address_keeps_the_view_through_back_reload_and_sharing(visit):
    page = visit("red")
    everything = shown(page)
    page.locator(".matrix tr", has_text="threshold-literal").get_by_text("3 failed").click()
    expect(page.locator("#cases")).to_be_in_viewport()
    page.locator(".case:not([hidden]) > summary").first.click()
    page.wait_for_url("**open=*")
    shared = visit("red", "#" + page.url.partition("#")[2])
    page.reload()
    for each in (page, shared):
        assert shown(each) == LITERALS
        assert each.locator(".case[open]").count() == 1
        assert each.input_value("[name=target]") == "js"
    page.select_option("[name=target]", "jvm")
    assert shown(page) == []
    page.go_back()
    assert shown(page) == LITERALS
    page.go_back()
    assert shown(page) == everything
    page.locator(".differences a").first.click()
    expect(page.locator(".case[open] > summary code")).to_have_text(LITERALS[0])


def test_search_words_that_name_a_filter_are_exact(visit):
    page = visit("red")

    def found(words):
        page.fill("[name=search]", words)
        return shown(page)

    assert found("failed core") == shown(visit("red", "#level=core&outcome=failed"))
    assert "nan-in-every-column" not in found("failed core")
    assert set(found("failed js")) - set(found("FAILED jvm")) == set(LITERALS)
    assert TIE in found("signed-zeros")


def test_a_command_is_copied_by_keyboard(visit):
    page = visit("red")
    page.locator(".cause dd a").nth(1).focus()
    while page.evaluate("document.activeElement.tagName") != "BUTTON":
        page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator("#status")).to_have_text("Copied")
    assert page.evaluate("navigator.clipboard.readText()") == page.locator(".cause .command pre").first.inner_text()


@pytest.mark.parametrize(
    ("name", "word", "said"),
    [
        ("green", "PASSED", "the rule threshold-literal, which only js can break"),
        ("known", "PASSED", "known to fail"),
        ("incomplete", "INCOMPLETE", "On js, it timed out."),
        ("gradle", "FAILED", "skainet-parity report"),
    ],
)
def test_each_kind_of_report_says_what_it_rests_on(visit, name, word, said):
    page = visit(name)
    assert page.inner_text("h1") == word
    assert said in page.inner_text("header")


def test_the_jvm_alone_does_not_pass_the_literal_rule(visit):
    assert (
        visit("green").locator(".matrix tr", has_text="threshold-literal").locator("td").inner_text()
        == "3 not established"
    )


def test_a_known_failure_shows_its_reason_and_answer(visit):
    text = visit("known", "#case=threshold-literal-0-3").inner_text(".case[open]")
    assert "Fails the rule threshold-literal" in text
    assert "0.3333333333333333" in text


def test_a_gradle_build_gets_a_diagnosis_and_its_own_rerun(visit):
    cause = visit("gradle").inner_text(".cause")
    assert "the threshold uses >=" in cause
    assert "on jvm, linux-x64" in cause
    assert "./gradlew" in cause


@pytest.mark.parametrize("name", ["red", "green", "known", "incomplete", "gradle"])
def test_a_phone_keeps_rule_names_and_mismatches_in_view(visit, name):
    page = visit(name, "#open=threshold-literal-0-3", viewport={"width": 360, "height": 740})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    page.evaluate("document.querySelector('.matrix').parentElement.scrollLeft = 1000")
    for box in page.locator(".matrix th[scope=row], .case[open] .answers td").evaluate_all(
        "cells => cells.map((cell) => cell.getBoundingClientRect().toJSON())"
    ):
        assert box["left"] >= 0 and box["right"] <= 360


def test_it_has_a_dark_form(visit):
    colour = "getComputedStyle(document.body).backgroundColor"
    assert visit("green", color_scheme="dark").evaluate(colour) != visit("green", color_scheme="light").evaluate(colour)


def test_hostile_text_stays_text(visit, pages):
    quoted = json.dumps(HOSTILE, ensure_ascii=False)
    (test,) = plan(
        load_with_tolerances(
            [write("mine.yaml", FIXTURE.replace("my-case", quoted).replace("A test of mine.", quoted))]
        )
    )
    done = replace(simulated([test], notes=[HOSTILE], untested_metrics=[HOSTILE]), port=HOSTILE)
    done.results["jvm"][test.key] = failed(test.case, "2:binary recall:refused")
    write(pages / "hostile.html", html.page(report_of(done)))
    page = visit("hostile")
    assert page.locator("script").count() == 1
    assert page.text_content(".why") == page.text_content(".case summary code") == HOSTILE
    page.locator(".cause dd a").nth(1).click()
    assert page.locator(".case[open]:not([hidden])").count() == 1
