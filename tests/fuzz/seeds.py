"""The inputs that each target starts from. A form feed parts the texts of one input."""

import json
from collections.abc import Callable, Iterable, Iterator

import yaml

from harness import manifests
from harness.tools import ROOT

_INGRESS = manifests.ingress("shop", "web", manifests.rule("shop.test", manifests.path("/", "web")))

_TRACKED = (
    "{% for t in resources.things.list() if t.spec.number %}\na {{ t.spec.text | quote }}\n{% endfor %}\f\f\fa b",
    "{% for rows in tables.table.groups() %}{% include 'snippet' %}{% endfor %}\f{{ rows.key }} {{ rows | first }}\n\f"
    "{% for t in resources.things.list() %}{% do emit(t.spec.number > 0, t.spec.text, order=1) %}{% endfor %}\fx",
    "{% for t in resources.things.fetch('ns') | sort(attribute='spec.number') %}{{ rejected(t) }}"
    "{% do warn(t, 'w') %}{% do status(t, {'a': 1}) %}{{ file('file', t.metadata.name, t.spec.text) }}{% endfor %}",
)

_HAPROXY = """\
[ALERT] (1) : config : parsing [haproxy.cfg:3] : unknown keyword
3 web 1 a 10.0.0.1 2 0 1 1 0 1 0 2 0 0 0 0 - 80
0x1 shop.test web\f\x00global
  tune.bufsize 16384
defaults base
  mode http
  default-server check inter 1s
frontend main from base
  bind :80
  http-request set-var(txn.b) req.hdr(host),map(maps/a)
  http-request deny if { src -f maps/b }
  use_backend %[var(txn.b)]\f\x02shop.test web\f\x0310.0.0.0/8\f\x04backend web from base
  server a 10.0.0.1:80 weight 2\f\x08  server "b" [::1]:80 backup # c\f\x0cbackend new from base
.if defined(X)
  balance source
.endif\f\x06new.test new\f\x08\f\x0c"""


def _templates() -> Iterator[str]:
    for file in sorted(ROOT.glob("tests/unit/jinja/cases/*.yaml")):
        yield from (case["template"] for case in yaml.safe_load(file.read_text()))
    yield from _TRACKED


def _json_paths() -> Iterator[str]:
    for path in ("metadata.name", "spec.rules[*].host", "{.spec['rules'][0].http.paths[-1]}", r"$.metadata.a\.b"):
        yield f"{path}\f{json.dumps(_INGRESS)}"


def _yaml_texts() -> Iterator[str]:
    yield from (file.read_text()[:4096] for file in sorted(ROOT.glob("library/**/*.yaml")))
    yield "\ufeff%YAML 1.1\n---\na: &x [0x1f, 1e3, ~, !!str yes, .inf]\n<<: {b: *x}\nc: >-\n  d\n---\n" + json.dumps(
        _INGRESS
    )


def _reviews() -> Iterator[str]:
    resource = {"group": "networking.k8s.io", "version": "v1", "resource": "ingresses"}
    for operation in ("CREATE", "UPDATE", "DELETE"):
        request = {"uid": "1", "operation": operation, "resource": resource, "object": _INGRESS, "oldObject": _INGRESS}
        yield json.dumps({"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": request})


SEEDS: dict[str, Callable[[], Iterable[str]]] = {
    "templates": _templates,
    "haproxy": lambda: [_HAPROXY],
    "yaml": _yaml_texts,
    "json_path": _json_paths,
    "admission": _reviews,
    "wire": lambda: ["\2\1\1\1\6maps/a\3\2\1\1a\2b\n\2\1c", "\3\1\1\3\0\0\1\1x\0033.4\1a\1b\1c\1d\1e\2"],
}
