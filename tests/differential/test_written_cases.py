"""Written cases, by topic.

A file has templates that `render` in both engines and templates that `fail` in both, with the `snippets` and `data`
that they share. Jinja2 supplies the expected output.
"""

from pathlib import Path

import pytest
import yaml

from engines import assert_agreement, with_jinja2, with_tactile
from harness.tools import ROOT

HERE = Path(__file__).parent
TOPICS = sorted((HERE / "cases").glob("*.yaml"))


def load(path):
    return yaml.safe_load(path.read_text())


def cases_of(topic, kind):
    content = load(topic)
    shared = {"snippets": content.get("snippets", {}), "data": content.get("data")}
    return [{"template": template, **shared} for template in content[kind]]


@pytest.mark.parametrize("topic", TOPICS, ids=lambda path: path.stem)
@pytest.mark.parametrize("kind", ["render", "fail"])
def test_the_engines_agree(topic, kind):
    cases = cases_of(topic, kind)
    for case, outcome in zip(cases, assert_agreement(cases), strict=True):
        assert (outcome.output is None) == (kind == "fail"), (case["template"], outcome)


def test_there_are_enough_cases(counted):
    count = sum(len(cases_of(topic, kind)) for topic in TOPICS for kind in ("render", "fail"))
    counted("written cases that agree with Jinja2", count)
    assert count >= 300


@pytest.mark.filterwarnings("ignore:invalid escape sequence")
def test_the_unit_tests_expect_what_jinja2_gives():
    for case in load(ROOT / "tests/unit/jinja/cases/jinja.yaml"):
        assert with_jinja2(case).output == case["output"], case["template"]


def test_each_deliberate_difference_is_real_and_documented():
    page = (ROOT / "docs/functions.md").read_text().partition("## Differences from Jinja2")[2]
    documented = {row.split("|")[1].strip() for row in page.splitlines() if row.startswith("| ")} - {"Topic"}
    differences = load(HERE / "differences.yaml")
    assert set(differences) == documented
    for cases in differences.values():
        for case, outcome in zip(cases, with_tactile(cases), strict=True):
            assert outcome.output == case["tactile"], (case["template"], outcome)
            assert with_jinja2(case) != outcome, case["template"]
