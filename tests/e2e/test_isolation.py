"""What gets past admission is set aside alone."""

import socket
import time
from contextlib import ExitStack, closing

from breakage import BREAKABLE, FAULTS, site
from fleet_checks import flawless_traffic
from harness import network, tools, wait
from harness.client import Http1


def test_fifty_broken_ingresses_among_a_thousand(tactile, spec, api, tenant, measured):
    def wait_for(expected):
        def wrong():
            with closing(Http1(tactile.proxy)) as client:
                seen = {name: client.request(f"{name}.{tenant.host}").outcome for name in expected}
            return {name: outcome for name, outcome in seen.items() if outcome != expected[name]}

        wait.equal(wrong, {}, timeout=60)

    def expectations():
        return {name: 503 if name in broken else pods[service] for name, service in services.items()}

    def move():
        for service in pods:
            pods[service] = tenant.move(service)
        wait_for(expectations())

    def unexplained():
        events = {event["involvedObject"]["name"]: event["message"] for event in api.items("v1", "Event", tenant.name)}
        return {name for name, (_, reason) in broken.items() if reason not in events.get(name, "")}

    with ExitStack() as stack:
        pods = {f"app{n}": tenant.app(f"app{n}") for n in range(25)}
        services = {f"site{n}": f"app{n % 25}" for n in range(1000)}
        broken = {}
        for n in range(50):
            port = network.new_port()
            stack.enter_context(socket.create_server(("127.0.0.1", port)))
            # `haproxy -c` binds nothing, so only the running HAProxy finds out that the port is taken.
            broken[f"site{n * 19}"] = [*FAULTS.values(), ({"test/port": str(port)}, "cannot bind")][n % 5]

        tactile.start(spec() | BREAKABLE)
        for name, service in services.items():
            if name not in broken:
                tenant.apply(site(tenant, name, service=service))
        start = time.perf_counter()
        for name, (annotations, _) in broken.items():
            tenant.apply(site(tenant, name, annotations, services[name]))
        wait_for(expectations())
        measured(
            f"from writing 50 broken Ingresses until all are set aside, on {tactile.series}",
            time.perf_counter() - start,
        )
        move()
        wait.equal(unexplained, set())

        tactile.close()
        start = time.perf_counter()
        tactile.start(spec() | BREAKABLE)
        measured(f"a cold start with them, on {tactile.series}", time.perf_counter() - start)
        wait_for(expectations())
        move()

        for name in list(broken):
            del broken[name]
            tenant.apply(site(tenant, name, service=services[name]))
        wait_for(expectations())


def test_a_refusal_that_names_no_line_is_found_by_bisection(local, spec, tenant):
    wrapper = local.scratch / "haproxy"
    wrapper.write_text(
        "#!/bin/sh\n"
        'if [ "$1" = -c ] && grep -q abortonclose haproxy.cfg; then echo "[ALERT]    (1) : it is unwell"; exit 1; fi\n'
        f'exec {tools.haproxy(local.series)} "$@"\n'
    )
    wrapper.chmod(0o755)
    local.options["--haproxy"] = wrapper
    pod = tenant.app()
    options = {"a": "redispatch", "bad": "abortonclose", "c": "redispatch"}
    for name, option in options.items():
        tenant.apply(site(tenant, name, {"test/option": option}))
    local.start(spec() | BREAKABLE)
    local.proxy.wait_for({f"{name}.{tenant.host}": 503 if name == "bad" else pod for name in options}, timeout=0)
    tenant.wait_for_warning("Ingress", "bad", "it is unwell")


def test_a_taken_port_is_tried_once_and_blamed_on_its_owner_only(local, spec, tenant, neighbour):
    pod, port = tenant.app(), network.new_port()
    local.start(spec() | BREAKABLE)
    with socket.create_server(("127.0.0.1", port)):
        tenant.apply(site(tenant, "m", {"test/port": str(port)}))
        tenant.wait_for_warning("Ingress", "m", "cannot bind")
        # These move the lines, and have the broken one judged again.
        local.proxy.wait_for({neighbour.host: neighbour.site()})
        with flawless_traffic([local], neighbour.host):
            for name in "fgh":
                tenant.apply(site(tenant, name, {"test/option": "abortonclose"}))
                local.proxy.wait_for({f"{name}.{tenant.host}": pod})
        local.proxy.wait_for({f"{name}.{tenant.host}": 503 if name == "m" else pod for name in "fghm"})
    assert local.process.log().count("Failed to load worker") == 1


def test_of_equal_lines_the_refused_one_is_blamed(local, spec, tenant):
    sections = """
{% for ingress in resources.ingresses.fetch(team) %}
backend {{ ingress.metadata.name }}_{{ loop.index }} from http
  {{ "acl blocked path /x" if ingress.metadata.name != "m" }}
  http-request deny if blocked
{% endfor %}
"""
    pod = tenant.app()
    for name in "abmz":
        tenant.apply(site(tenant, name))
    local.start(spec(team=tenant.name) | {"templateSnippets": {"sections-test": {"template": sections}}})
    local.proxy.wait_for({f"{name}.{tenant.host}": 503 if name == "m" else pod for name in "abmz"}, timeout=0)
