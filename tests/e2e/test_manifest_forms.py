"""Manifests as people save them."""

import copy
import json

import pytest
import yaml

from harness import cli, manifests, pki

PAIR = pki.server("web.default.test")
SERVICE, SLICE, INGRESS = cli.site("default", "web", "10.0.0.1", secret="tls")
NOTED = manifests.annotated(SERVICE, {"note": "\\ud83d 😀"})
SECRET = manifests.tls_secret("default", "tls", PAIR.certificate_pem, PAIR.key_pem)
OBJECTS = [NOTED, SLICE, INGRESS, SECRET]
LIST = {"apiVersion": "v1", "kind": "List", "items": OBJECTS}
CONFIG = {"files": {"service": {"template": "😀 {{ resources.services.list() | list | to_json }}"}}}


def documents(*objects):
    return yaml.safe_dump_all(objects, allow_unicode=True)


def without_namespace(obj):
    bare = copy.deepcopy(obj)
    del bare["metadata"]["namespace"]
    return bare


PLAIN = documents(*OBJECTS)
SPELT_OUT = {
    "type": "ClusterIP",
    "sessionAffinity": "None",
    "internalTrafficPolicy": "Cluster",
    "ports": [{"name": "http", "port": 80, "targetPort": 80, "protocol": "TCP"}],
}
MERGED = """apiVersion: v1
kind: List
shared: [&port {name: http, port: 1}, &place {name: other, namespace: default}]
items:
- apiVersion: v1
  kind: Service
  metadata: {<<: [*place, {namespace: other}], name: web, annotations: {note: '\\ud83d 😀'}}
  spec: {ports: [{<<: *port, port: 80}]}
---
"""
PADDING = f"---\n#{' padding' * 10_000}\n"
FORMS = {
    "a List": documents(LIST),
    "a List in a List": documents(LIST | {"items": [LIST]}),
    "JSON": json.dumps(LIST, indent="\t", ensure_ascii=False),
    "JSON with surrogate pairs": json.dumps(LIST),
    "JSON with a BOM and CRLF": "\ufeff" + json.dumps(LIST, indent=2).replace("\n", "\r\n"),
    "JSON with 80.0": json.dumps(LIST).replace(": 80}", ": 80.0}"),
    "JSON objects in a row": "\n".join(json.dumps(each) for each in OBJECTS),
    "JSON documents": "\n---\n".join(json.dumps(each, ensure_ascii=False) for each in OBJECTS),
    "flow style": yaml.safe_dump(LIST, default_flow_style=True),
    "comments": "# Source: a.yaml\n" + PLAIN.replace("\nkind:", "\n  # why\nkind:").replace("\n---\n", "\n--- # b\n"),
    "empty documents": "---\n---\n# none\n---\n" + PLAIN.replace("\n---\n", "\n...\n---\n\n---\n") + "---\n",
    "long enough to be cut": PADDING + PLAIN.replace("\n---\n", f"\n{PADDING}---\n"),
    "a directive at a cut": f"{PADDING}...\n%YAML 1.1\n---\n{PLAIN}",
    "anchors and merge keys": MERGED + documents(*OBJECTS[1:]),
    "a BOM": "\ufeff" + PLAIN,
    "CRLF": PLAIN.replace("\n", "\r\n"),
    "UTF-16LE": ("\ufeff" + PLAIN.replace("\n", "\r\n")).encode("utf-16-le"),
    "UTF-16BE": ("\ufeff" + PLAIN).encode("utf-16-be"),
    "UTF-16 JSON": json.dumps(LIST, indent=4).encode("utf-16"),
    "stringData": documents(
        *OBJECTS[:3], SECRET | {"data": None, "stringData": {"tls.crt": PAIR.certificate_pem, "tls.key": PAIR.key_pem}}
    ),
    "no namespace": documents(*map(without_namespace, OBJECTS)),
    "defaults spelt out": documents(NOTED | {"spec": SPELT_OUT}, *OBJECTS[1:]),
}


def render(folder, content):
    (folder / "config.json").write_text(json.dumps(CONFIG))
    (folder / "saved").write_bytes(content if isinstance(content, bytes) else content.encode())
    cli.run("render", "--config", folder / "config.json", folder / "saved", "-o", folder / "out")
    return cli.written(folder / "out")


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    files = render(tmp_path_factory.mktemp("plain"), PLAIN)
    assert "server 10.0.0.1:" in files["haproxy.cfg"]
    assert files["files/service"].count("😀") == 2
    assert "ssl/default_tls.pem" in files
    return files


@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_same_output(form, expected, tmp_path):
    assert render(tmp_path, FORMS[form]) == expected


@pytest.mark.parametrize(
    ("text", "error"),
    [
        ("kind: Service\nmetadata: {}\nkind: Pod\n", ":3:1: duplicate key 'kind', first on line 1"),
        ("".join(f"k{n}: 1\n" for n in (*range(40), 30)), ":41:1: duplicate key 'k30', first on line 31"),
        ("<<: {a: 1}\n<<: {b: 1}\n", ":2:1: duplicate key '<<', first on line 1"),
        (f"{PADDING}---\na: 1\na: 2\n", ":5:1: duplicate key 'a', first on line 4"),
        (f"{PADDING}---\nkind: Service\n", ":4:1: expected a Kubernetes object"),
        ('{}\n{"a": "\\ud83d\\ude00",\n "a": 2}', ":3:2: duplicate key 'a', first on line 2"),
        ('{"kind": "List", "apiVersion": "v1", "items": [\n {"a": "]"}]}', ":2:2: expected a Kubernetes object"),
        ('{"a": 1\n "b": 2}', ":2:"),
        ("a:\n\tb: 1\n", ":2:1: invalid YAML"),
    ],
    ids=range(9),
)
def test_a_fault_is_refused_with_its_file_and_line(text, error, tmp_path):
    (tmp_path / "bad.yaml").write_text(text)
    assert cli.run("render", tmp_path, status=1).stderr.startswith(f"error: {tmp_path}/bad.yaml{error}")
