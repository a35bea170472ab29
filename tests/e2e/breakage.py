"""A configuration in which an annotation lets an Ingress go wrong at each stage."""

from harness import manifests
from harness.manifests import path, rule

CHECKS = """
{% set notes = ingress.metadata.annotations %}
{% if notes["test/fail"] %}{% do fail("test/fail: " ~ notes["test/fail"]) %}{% endif %}
"""
SECTIONS = """
{% for ingress in resources.ingresses.list() if ingress.metadata.annotations %}
  {% set notes = ingress.metadata.annotations %}
  {% from "ingress-class" import ours with context %}
  {% if ours and (notes["test/server"] or notes["test/option"] or notes["test/port"]) %}
listen {{ ingress.metadata.namespace }}_{{ ingress.metadata.name }}_extra from http
  bind {{ "127.0.0.1:" ~ notes["test/port"] if notes["test/port"] else "abns@" ~ ingress.metadata.uid }}
  option {{ notes["test/option"] or "redispatch" }}
  server extra {{ notes["test/server"] or "127.0.0.1:9" }}
  {% endif %}
{% endfor %}
"""
BREAKABLE = {"templateSnippets": {"ingress-checks-test": {"template": CHECKS}, "sections-test": {"template": SECTIONS}}}

# The annotation, and what the error says.
FAULTS = {
    "template": ({"test/fail": "on purpose"}, "test/fail: on purpose"),
    "escaping": ({"test/option": "two words"}, "outside text"),
    "parser": ({"test/server": "127.0.0.1:70000"}, "not a valid address"),
    "check": ({"test/option": "sideways"}, "unknown option 'sideways'"),
}


def site(tenant, name, annotations=None, service="web", **options):
    """An Ingress for the host NAME.TENANT.test."""
    ingress = manifests.ingress(tenant.name, name, rule(f"{name}.{tenant.host}", path("/", service)), **options)
    return manifests.annotated(ingress, annotations or {})
