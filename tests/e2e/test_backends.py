"""Which pod a request reaches."""

from contextlib import closing

from harness import echo, manifests, network, wait
from harness.client import Http1, UnfinishedRequest
from harness.load import Load
from harness.manifests import endpoint, path, rule


def spread(proxy, host):
    """The addresses and ports that many requests reach, and the statuses of those that reach none."""
    with closing(Http1(proxy)) as client:
        replies = [client.request(host) for _ in range(60)]
    return {(reply.echo["address"], reply.echo["port"]) if reply.status == 200 else reply.status for reply in replies}


def wait_for_pods(proxy, host, *pods):
    wait.equal(lambda: spread(proxy, host), {(pod, echo.PORT) for pod in pods})


def external(tenant, name, target):
    """Exposes an ExternalName Service, and returns its host."""
    host = f"{name}.{tenant.host}"
    tenant.apply(manifests.external_service(tenant.name, name, target))
    tenant.ingress(name, rule(host, path("/", name, port=echo.PORT)))
    return host


def test_traffic_follows_scaling(proxy, tenant):
    first, second, third = tenant.site(), network.new_pod(), network.new_pod()
    wait_for_pods(proxy, tenant.host, first)
    tenant.endpoints("web", first, second)
    tenant.endpoints("web", third, suffix="2")
    wait_for_pods(proxy, tenant.host, first, second, third)
    tenant.delete("EndpointSlice", "web-1")
    wait_for_pods(proxy, tenant.host, third)


def test_a_pod_in_two_slices_stays_until_it_has_left_both(proxy, tenant, settle):
    pod, other = tenant.site(), network.new_pod()
    tenant.endpoints("web", pod, other, suffix="2")
    wait_for_pods(proxy, tenant.host, pod, other)
    tenant.delete("EndpointSlice", "web-1")
    settle(proxy)
    assert spread(proxy, tenant.host) == {(pod, echo.PORT), (other, echo.PORT)}


def test_a_route_answers_503_until_it_has_a_service_and_a_ready_pod(proxy, tenant, settle):
    tenant.expose()
    proxy.wait_for({tenant.host: 503})

    pod = network.new_pod()
    tenant.apply(manifests.service(tenant.name, "web"))
    tenant.endpoints("web", endpoint(pod, ready=False))
    settle(proxy)
    assert proxy.get(tenant.host).status == 503

    tenant.endpoints("web", pod)
    proxy.wait_for({tenant.host: pod})
    tenant.endpoints("web")
    proxy.wait_for({tenant.host: 503})


def test_a_missing_service_or_port_harms_only_its_path(proxy, tenant):
    pod = tenant.app()
    paths = path("/", "web"), path("/service", "absent"), path("/port", "web", port=81)
    tenant.ingress("web", rule(tenant.host, *paths))
    proxy.wait_for({tenant.host: pod, f"{tenant.host}/service": 503, f"{tenant.host}/port": 503})


def test_no_ready_value_means_ready(proxy, tenant):
    silent, unready = tenant.site(), network.new_pod()
    ready = network.new_pod()
    tenant.endpoints("web", endpoint(silent), endpoint(unready, ready=False), ready)
    wait_for_pods(proxy, tenant.host, silent, ready)


def test_terminating_pods_serve_only_while_none_is_ready(proxy, tenant):
    ready, leaving, gone = tenant.site(), network.new_pod(), network.new_pod()
    terminating = (
        endpoint(leaving, ready=False, serving=True, terminating=True),
        endpoint(gone, ready=False, serving=False, terminating=True),
    )
    tenant.endpoints("web", *terminating)
    wait_for_pods(proxy, tenant.host, leaving)
    tenant.endpoints("web", ready, suffix="2")
    wait_for_pods(proxy, tenant.host, ready)


def test_the_service_port_leads_to_the_slice_port_of_its_name(proxy, tenant):
    pod = network.new_pod()
    # Each Service port has the number of the other's pod port, so dialling it would show.
    tenant.apply(manifests.service(tenant.name, "web", {"a": echo.OTHER_PORT, "b": echo.PORT}))
    tenant.endpoints("web", pod, ports={"b": echo.OTHER_PORT, "a": echo.PORT})
    ports = {"/name-a": "a", "/name-b": "b", "/number-a": echo.OTHER_PORT, "/number-b": echo.PORT}
    tenant.ingress("web", rule(tenant.host, *(path(url, "web", port=port) for url, port in ports.items())))
    proxy.wait_for({tenant.host + url: pod for url in ports})
    reached = [proxy.get(tenant.host, url).echo["port"] for url in ports]
    assert reached == [echo.PORT, echo.OTHER_PORT, echo.PORT, echo.OTHER_PORT]


def test_a_port_without_a_name(proxy, tenant):
    pod = network.new_pod()
    tenant.apply(manifests.service(tenant.name, "web", {"": 80}))
    tenant.endpoints("web", pod, ports={"": echo.PORT})
    tenant.expose()
    proxy.wait_for({tenant.host: pod})


def test_one_port_name_may_have_a_different_number_in_each_slice(proxy, tenant):
    old, new = tenant.site(), network.new_pod()
    tenant.endpoints("web", new, ports={"http": echo.OTHER_PORT}, suffix="2")
    wait.equal(lambda: spread(proxy, tenant.host), {(old, echo.PORT), (new, echo.OTHER_PORT)})


def test_ipv6_endpoints(proxy, tenant):
    four, six = tenant.site(), network.new_pod(ipv6=True)
    wait_for_pods(proxy, tenant.host, four)
    tenant.endpoints("web", six, suffix="v6")
    tenant.delete("EndpointSlice", "web-1")
    wait_for_pods(proxy, tenant.host, six)


def test_a_headless_service_with_no_selector_takes_endpoints_of_either_family(proxy, tenant):
    tenant.apply(manifests.service(tenant.name, "web", clusterIP="None"))
    tenant.endpoints("web", pod := network.new_pod(ipv6=True))
    tenant.expose()
    proxy.wait_for({tenant.host: pod})


def test_names_that_join_to_the_same_text_stay_apart(proxy, new_tenant, series):
    base = f"joined{series.replace('.', '')}"
    left, right = new_tenant(base), new_tenant(f"{base}-b")
    pods = {left.host: left.site("b-c"), right.host: right.site("c")}
    for host, pod in pods.items():
        wait_for_pods(proxy, host, pod)


def test_a_shared_service_outlives_one_of_its_ingresses(proxy, tenant):
    pod, second = tenant.site(), f"second.{tenant.host}"
    tenant.ingress("second", rule(second, path("/", "web", port="http")))
    proxy.wait_for({tenant.host: pod, second: pod})
    with Load(proxy, second) as load:
        tenant.delete("Ingress", "web")
        proxy.wait_for({tenant.host: 404})
    assert load.failures == []


def test_a_removed_pod_finishes_its_requests(proxy, tenant):
    old, new = tenant.site(), network.new_pod()
    proxy.wait_for({tenant.host: old})
    request = UnfinishedRequest(proxy, tenant.host)
    with proxy.websocket(tenant.host) as websocket:
        tenant.endpoints("web", new)
        wait_for_pods(proxy, tenant.host, new)
        websocket.send("still here")
        assert websocket.recv(10) == "still here"
    assert request.finish()


def test_a_refused_connection_is_retried_on_another_pod(proxy, tenant, settle):
    alive = tenant.site()
    proxy.wait_for({tenant.host: alive})
    tenant.endpoints("web", network.new_pod(), ports={"http": echo.CLOSED_PORT}, suffix="dead")
    settle(proxy)
    assert spread(proxy, tenant.host) == {(alive, echo.PORT)}


def test_external_names_follow_dns_and_a_bad_one_harms_only_itself(proxy, tenant, nameserver):
    # One test for the three cases, as each has to outwait the same DNS cache.
    moving, late, turning = (f"{name}.outside-{tenant.host}" for name in ("moving", "late", "turning"))
    nameserver.records |= {moving: network.new_pod(), turning: network.new_pod()}
    hosts = {target: external(tenant, target.split(".")[0], target) for target in (moving, late, turning)}
    pod = tenant.site()
    proxy.wait_for({tenant.host: pod} | {host: nameserver.records.get(target, 503) for target, host in hosts.items()})

    before = nameserver.records[turning]
    nameserver.records |= {moving: network.new_pod(), late: network.new_pod(), turning: "127.0.0.1"}
    proxy.wait_for({hosts[target]: nameserver.records[target] for target in (moving, late)}, timeout=45)
    after = wait.until(lambda: proxy.get(hosts[turning]).outcome, lambda seen: seen != before, what="the new address")
    assert after == 503


def test_an_external_name_may_not_lead_to_loopback_or_link_local(proxy, tenant, nameserver):
    # The echo server listens on all of these, so only a refusal can give 503.
    records = {
        f"loopback.{tenant.host}": "127.0.0.2",
        f"loopback6.{tenant.host}": "::1",
        f"link.{tenant.host}": network.LINK_LOCAL,
    }
    allowed = f"allowed.{tenant.host}"
    nameserver.records |= records | {"localhost": "127.0.0.1", allowed: network.new_pod()}
    targets = [*records, "localhost", "127.0.0.1", network.LINK_LOCAL]
    hosts = [external(tenant, f"refused{number}", target) for number, target in enumerate(targets)]
    proxy.wait_for({external(tenant, "allowed", allowed): nameserver.records[allowed]})
    proxy.wait_for(dict.fromkeys(hosts, 503), timeout=0)
    assert records.keys() <= nameserver.asked
