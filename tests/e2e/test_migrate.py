"""`tactile migrate`, which needs no cluster."""

import json

import pytest

from harness import cli, manifests, tools
from harness.manifests import path, rule

NGINX = "nginx.ingress.kubernetes.io"


@pytest.fixture
def file(tmp_path):
    def ingress(name, annotations):
        obj = manifests.ingress("shop", name, rule(f"{name}.test", path("/", "web")), class_name="nginx")
        return manifests.annotated(obj, {f"{NGINX}/{key}": text for key, text in annotations.items()})

    return cli.save(
        tmp_path / "ingresses.yaml",
        ingress("plain", {}),
        ingress("web", {"ssl-redirect": "false", "load-balance": "ewma", "proxy-buffering": "on"}),
        ingress("admin", {"configuration-snippet": "deny all;"}),
        ingress("next", {"canary": "true", "whitelist-source-range": "10.0.0.0/8"}),
    )


def test_each_annotation_gets_a_verdict(file):
    found = {each["name"]: each for each in json.loads(cli.run("migrate", "--json", file).stdout)}
    support = {name: [one["support"] for one in each["annotations"]] for name, each in found.items()}
    assert support == {
        "plain": [],
        "web": ["differs", "unsupported", "same"],
        "admin": ["unsupported"],
        "next": ["differs", "unsupported"],
    }
    assert [name for name, each in found.items() if each["closed"]] == ["admin"]


def test_the_text_says_what_to_do(file):
    lines = cli.run("migrate", file).stdout.splitlines()
    assert f"  unsupported  {NGINX}/proxy-buffering: It only tunes nginx's buffers. Remove it" in lines
    assert f"  It would answer 503: {NGINX}/configuration-snippet" in lines
    assert lines[-1] == "Ingresses: 4, of which 1 would answer 503. Annotations: 1 same, 2 differ, 3 unsupported."


def test_the_manual_lists_what_the_libraries_declare():
    assert (tools.ROOT / "docs/annotation-keys.md").read_text().endswith("\n\n" + cli.run("migrate", "--list").stdout)
