"""`tactile validate`: its assertions, its reports, and the tests that ship with the project."""

import json
from xml.etree import ElementTree

import pytest

from harness import pki, tools
from validating import EXAMPLES, Validator, own_config

NOTE = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}, "data": {"option": "abortonclose"}}
NOTES = own_config("""
frontend main
  bind :80
{% for note in resources.notes.list() %}
  {% do status(note, {"seen": true, "by": who}) %}
  {% do warn(note, "noted") %}
  {% do apply({"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"namespace": "x", "name": "d"}}) %}
backend {{ note.metadata.name }}
  option {{ note.data.option }}
  server only only.invalid:80
{% endfor %}
""") | {
    "watchedResources": {"notes": {"apiVersion": "v1", "resources": "configmaps", "onError": "isolate"}},
    "templatingSettings": {"extraContext": {"who": "us"}},
    "maps": {"m": {"template": "a 1\nb 2\n"}},
}
VALID = {"type": "haproxy_valid"}


@pytest.fixture
def validator(lab):
    return Validator(lab)


def case(*assertions, option="abortonclose", **fields):
    return {"fixtures": {"notes": [NOTE | {"data": {"option": option}}]}, "assertions": assertions} | fields


def test_the_libraries_pass_their_tests(lab, series, measured):
    report = Validator(lab, series).report()
    assert [test["failures"] for test in report["tests"] if not test["passed"]] == []
    assert {test["name"].split("/")[0] for test in report["tests"]} == {
        folder.name for folder in (tools.ROOT / "library").iterdir()
    }
    measured(f"{report['passed']} library tests, HAProxy {series}", sum(test["seconds"] for test in report["tests"]))


@pytest.mark.parametrize("example", sorted(path.parent.name for path in EXAMPLES.glob("*/tactile.yaml")))
def test_an_example_passes_its_tests_and_breaks_no_library(lab, series, example):
    report = Validator(lab, series).report("--config", EXAMPLES / example / "tactile.yaml", "--libraries")
    assert [test["failures"] for test in report["tests"] if not test["passed"]] == []
    assert any("/" not in test["name"] for test in report["tests"])


def test_the_configuration_in_the_docs_passes(validator):
    text = (tools.ROOT / "docs/testing.md").read_text().split("```yaml\n")[1].split("```")[0]
    assert validator.report("--config", validator.write(text))["passed"] == 1


def test_an_override_meets_the_libraries_tests_only_on_request(validator):
    override = validator.write({"templateSnippets": {"base-forwarded-headers": {"template": ""}}})
    assert validator.run("--config", override).returncode == 0
    done = validator.run("--config", override, "--libraries", "--test", "ingress/headers/*")
    assert done.returncode == 1
    assert "library/ingress/tests/headers.yaml:" in done.stdout
    assert "routing" not in done.stdout


def test_assertions_that_hold(validator):
    assert not validator.failures(
        NOTES,
        text=case(
            VALID,
            {"type": "contains", "pattern": "^backend a$"},
            {"type": "not_contains", "target": "map:m", "pattern": "backend"},
            {"type": "equals", "target": "map:m", "expected": "a 1\nb 2\n"},
            {"type": "match_count", "target": "map:m", "pattern": r"^\w", "expected": "2"},
            {"type": "contains", "target": "warnings:notes/default/a", "pattern": "noted"},
            {"type": "contains", "target": "applied:Deployment/x/d", "pattern": "apps/v1"},
        ),
        context=case(
            {"type": "equals", "target": "status:notes/default/a", "expected": {"by": "them", "seen": True}},
            extraContext={"who": "them"},
        ),
        template=case({"type": "fails", "object": "notes/default/a", "pattern": "a space"}, option="a b"),
        haproxy=case({"type": "fails", "object": "notes/default/a", "pattern": "sideways"}, option="sideways"),
    )


def test_nothing_passes_by_accident(validator):
    absent = {"type": "not_contains", "pattern": "zzz"}
    cases = {
        "no assertions": case(),
        "expected a match of /^backend b/ in haproxy.cfg, found 0": case({"type": "contains", "pattern": "^backend b"}),
        "expected 0 matches": case({"type": "not_contains", "pattern": "abortonclose"}),
        "found 2": case({"type": "match_count", "target": "map:m", "pattern": r"\d", "expected": 1}),
        "differs at line 2": case({"type": "equals", "target": "map:m", "expected": "a 1\nb 3\n"}),
        "final line break": case({"type": "equals", "target": "map:m", "expected": "a 1\nb 2"}),
        "status:notes/default/a differs": case(
            {"type": "equals", "target": "status:notes/default/a", "expected": {"seen": True}}
        ),
        "there is no maps/n; did you mean 'maps/m'?": case(absent | {"target": "map:n"}),
        "there is no notes/default/b": case(absent | {"target": "warnings:notes/default/b"}),
        "there is no Service/x/d": case(absent | {"target": "applied:Service/x/d"}),
        "notes/default/a is set aside": case(absent, option="a b"),
        "unknown option 'sideways'": case(VALID, option="sideways"),
        "the render doesn't fail": case({"type": "fails", "pattern": "."}),
        "no match of /zzz/": case({"type": "fails", "object": "notes/default/a", "pattern": "zzz"}, option="a b"),
        "is not among the configmaps": case(absent, fixtures={"notes": [NOTE | {"kind": "Secret"}]}),
        "given twice": case({"type": "fails", "pattern": "."}, fixtures={"notes": [NOTE, NOTE]}),
        'expected status "200", found "503"': case({"type": "request", "expect": {"status": 200}}),
        "no backend got the request": case({"type": "request", "expect": {"backendHeaders": {"A": ""}}}),
        "nothing binds port 81": case({"type": "request", "port": 81, "expect": {"backend": "none"}}),
    }
    failures = validator.failures(NOTES, **cases)
    assert [reason for reason in cases if reason not in failures.get(reason, "")] == [], failures


def test_a_url_needs_a_fixture_even_with_a_default(validator):
    url = "https://lists.test/a"
    spec = NOTES | {"maps": {"m": {"template": f'{{{{ http.fetch("{url}", default="spare") }}}} 1\n'}}}
    spare = {"type": "contains", "target": "map:m", "pattern": "spare"}
    broken = [{"url": url, "content": "two words"}]
    failures = validator.failures(
        spec,
        missing=case(spare),
        outage=case(spare, httpResources=[{"url": url, "error": "down"}]),
        refused=case(spare, httpResources=broken),
    )
    assert set(failures) == {"missing", "refused"}
    assert f"no entry for {url}" in failures["missing"]
    assert "the render fails" in failures["refused"]


def test_a_definition_among_the_fixtures_names_the_plural_and_scope(validator):
    spec = {"group": "zoo.test", "scope": "Cluster", "names": {"kind": "Mouse", "plural": "mice"}}
    definition = {"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition", "spec": spec}
    fixtures = {
        "mice": [{"apiVersion": "zoo.test/v1", "kind": "Mouse", "metadata": {"name": "m"}}],
        "customresourcedefinitions": [definition | {"metadata": {"name": "mice.zoo.test"}}],
    }
    watched = {"watchedResources": {"mice": {"apiVersion": "zoo.test/v1", "resources": "mice"}}}
    quiet = {"type": "equals", "target": "warnings:mice/m", "expected": ""}
    assert not validator.failures(watched, mouse=case(quiet, fixtures=fixtures))


def test_all_the_errors_of_a_configuration_come_at_once(validator):
    config = validator.write("""\
maps: {m: {template: "{% iff %}"}}
validationTests:
  t:
    fixtures: {ingreses: []}
    assertions:
      - {type: contains, patern: x}
      - {type: contains, pattern: "(", target: "mpa:x"}
      - {type: request, client: nowhere, expect: {}}
      - {type: match_count, pattern: "", expected: many}
      - {type: contain}
      - {type: request, headers: {a: "b\\r\\nc: d"}, expect: {status: 200}}
""")
    done = validator.run("--config", config)
    assert (done.returncode, done.stdout) == (1, "")
    for line, text in [
        (1, "iff"),
        (4, "did you mean 'ingresses'?"),
        (6, "did you mean 'pattern'?"),
        (7, "invalid pattern"),
        (7, "did you mean 'map'?"),
        (8, "an IP address"),
        (8, "must expect something"),
        (9, "an empty pattern"),
        (9, "a count"),
        (10, "unknown type"),
        (11, "one line"),
    ]:
        assert any(f"{config}:{line}:" in each and text in each for each in done.stderr.splitlines()), done.stderr


def test_a_missing_haproxy_fails_the_tests_that_need_it(validator):
    validator.haproxy = None
    failures = validator.failures(NOTES, checked=case(VALID), text=case({"type": "contains", "pattern": "bind"}))
    assert list(failures) == ["checked"]
    assert "needs HAProxy" in failures["checked"]


def test_a_name_that_matches_no_test_is_an_error(validator):
    done = validator.run("--config", validator.write(NOTES, right=case(VALID)), "--test", "rihgt")
    assert (done.returncode, done.stdout) == (1, "")
    assert "did you mean 'right'?" in done.stderr


def test_reports_keep_text_as_text_and_show_no_key(validator):
    name = 'a <b> & "c"\t]]>\x1b'
    key = pki.server("a.test").key_pem
    assertions = [{"type": "not_contains", "target": target, "pattern": "."} for target in ("file:key", "map:m")]
    spec = NOTES | {"files": {"key": {"template": key}}}
    config = validator.write(spec, **{name: case(*assertions), "fine": case(VALID)})
    reports = {form: validator.run("--config", config, "--format", form) for form in ("text", "json", "junit")}
    for done in reports.values():
        assert (done.returncode, done.stderr) == (1, "")
        assert key.splitlines()[1] not in done.stdout
        assert "2 | b 2" in done.stdout
        assert "\x1b" not in done.stdout
    assert json.loads(reports["json"].stdout)["tests"][0]["name"] == name
    failed, passed = ElementTree.fromstring(reports["junit"].stdout).iter("testcase")
    assert (failed.get("name"), len(failed), len(passed)) == (name.replace("\x1b", "\ufffd"), 1, 0)
