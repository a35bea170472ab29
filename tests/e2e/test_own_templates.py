"""A hand-written configuration: it changes HAProxy at run time too, and its mistakes harm nothing that serves."""

import signal
from pathlib import Path

import pytest

from harness import manifests, network, wait
from harness.api import collection_path

TEAMS = Path(__file__).with_name("teams.yaml").read_text()

# What to replace, its replacement, and a pattern for the cause.
BAD_CONFIGS = {
    "template-syntax": ("{% if team.spec.balance %}", "{% iff team.spec.balance %}", "iff"),
    "template-filter": ("{{ team.spec.host }}", "{{ team.spec.host | shout }}", "shout"),
    "jsonpath": ("[metadata.namespace, metadata.name]", "['metadata.labels[app']", "JSONPath"),
    "unknown-field": ("indexBy:", "indexedBy:", "indexedBy"),
    "field-value": ("onError: stop", "onError: shrug", "onError|shrug"),
    "haproxy-keyword": ("maxconn 500", "maxcon 500", "maxcon"),
}

# A Team's spec, the template text to blame, and a pattern for the cause.
BAD_TEAMS = {
    "missing-field": ({"addresses": []}, "{{ team.spec.host }}", "host"),
    "syntax-in-a-value": (
        {"host": "bad.test", "balance": "first\n  http-request return status 418"},
        "balance {{",
        "bad",
    ),
    "refused-by-haproxy": ({"host": "bad.test", "balance": "sideways"}, "balance {{", "balance"),
}


@pytest.fixture(scope="module", autouse=True)
def _team_kind(api):
    api.apply(manifests.custom_resource_definition("example.test", "Team"))
    wait.until(lambda: api.request("GET", collection_path("example.test/v1", "Team")), what="the kind Team")


@pytest.fixture
def config(tactile):
    return TEAMS.replace("HTTP_PORT", str(tactile.proxy.http_port))


def place(text):
    """A pattern for the file and line at which the configuration holds `text`."""
    line = TEAMS[: TEAMS.index(text)].count("\n") + 1
    return rf"config\.yaml:{line}\b"


def put_team(tenant, name, spec):
    tenant.apply(manifests.manifest("example.test/v1", "Team", tenant.name, name, spec=spec))


def move_team(tenant, name, host=None):
    """Gives a Team one new pod, and returns the route to expect."""
    host, pod = host or f"{name}.test", network.new_pod()
    put_team(tenant, name, {"host": host, "addresses": [pod]})
    return {host: pod}


def test_servers_and_maps_change_without_a_reload(tactile, config, series, tenant):
    route = move_team(tenant, "red")
    tactile.start(config)
    reloads = tactile.haproxy.reloads
    tactile.proxy.wait_for(route)

    tactile.proxy.wait_for(move_team(tenant, "red"))
    tactile.proxy.wait_for(move_team(tenant, "red", "crimson.test") | {"red.test": 404})
    assert tactile.haproxy.reloads == reloads

    tactile.proxy.wait_for(move_team(tenant, "blue"))
    assert tactile.haproxy.reloads - reloads == {"3.0": 1, "3.4": 0}[series]
    tenant.delete("Team", "blue")
    tactile.proxy.wait_for({"blue.test": 404})


@pytest.mark.parametrize(("team", "blamed", "cause"), BAD_TEAMS.values(), ids=BAD_TEAMS)
def test_a_bad_object_stops_the_cycle_and_the_last_output_serves(tactile, config, tenant, team, blamed, cause):
    route = move_team(tenant, "red")
    tactile.start(config)
    before = tactile.haproxy.processes()

    put_team(tenant, "bad", team)
    tactile.wait_for_log('"level":"error"', place(blamed), cause)
    tactile.proxy.wait_for(route | {"bad.test": 404}, timeout=0)
    assert tactile.haproxy.processes() == before

    meanwhile = move_team(tenant, "blue")
    tactile.proxy.wait_for(move_team(tenant, "bad") | meanwhile | route)


@pytest.mark.parametrize("team", [team for team, _, _ in BAD_TEAMS.values()], ids=BAD_TEAMS)
def test_with_isolation_a_bad_object_harms_only_itself(tactile, config, tenant, team):
    put_team(tenant, "bad", team)
    route = move_team(tenant, "red")
    tactile.start(config.replace("onError: stop", "onError: isolate"))
    tactile.proxy.wait_for(route | {"bad.test": 404}, timeout=0)
    tenant.wait_for_warning("Team", "bad", "config.yaml")
    tactile.proxy.wait_for(move_team(tenant, "red"))
    tactile.proxy.wait_for(move_team(tenant, "bad"))


@pytest.mark.parametrize(("good", "bad", "cause"), BAD_CONFIGS.values(), ids=BAD_CONFIGS)
def test_a_bad_configuration_is_located_and_haproxy_keeps_serving(tactile, config, tenant, good, bad, cause):
    route = move_team(tenant, "red")
    tactile.start(config)
    before = tactile.haproxy.processes()
    tactile.process.stop(signal.SIGKILL)

    tactile.launch(config.replace(good, bad))
    tactile.wait_for_log(place(good), cause)
    tactile.proxy.wait_for(route, timeout=0)
    assert tactile.haproxy.processes() == before
