"""One controller leads, and the other takes over."""

import signal
import time

from fleet_checks import (
    LEASE_SECONDS,
    SHORT_LEASE,
    flawless_traffic,
    publish,
    stamp,
    time_a_move,
    wait_for_address,
    wait_for_stamp,
)
from harness import pki, wait

# A leader may renew just before it dies. The whole lease then has to pass, and only after it can another deploy.
TAKEOVER_SECONDS = 0.5


def writes(fleet, controller):
    """What it tried to write apart from the Lease, as (verb, URL)."""
    return [
        (entry["verb"], entry["requestURI"])
        for entry in fleet.requests(controller)
        if entry["verb"] not in ("get", "list", "watch") and entry["objectRef"]["resource"] != "leases"
    ]


def wait_for_renewals(fleet, count):
    for _ in range(count):
        wait.until(lambda: fleet.lease()["renewTime"], fleet.lease()["renewTime"].__ne__, what="a renewal")


def test_restarting_each_controller_costs_no_request_and_no_reload(fleet, tenant, measured):
    tenant.site()
    fleet.start()
    before, fallback = fleet.processes(), fleet.pods[0].proxy.certificate(None)

    with flawless_traffic(fleet.pods, tenant.host):
        for controller in fleet.leader_and_follower():
            assert fleet.lease()["holderIdentity"] == controller.name
            start = time.perf_counter()
            controller.process.send(signal.SIGTERM)
            wait.until(lambda: fleet.lease().get("holderIdentity"), controller.name.__ne__, what="the lease's release")
            time_a_move(tenant, fleet.pods)
            assert measured("from the leader's SIGTERM to a change on three pods", time.perf_counter() - start) < 2
            assert controller.process.wait() == 0
            controller.start(fleet.config.reference)

        for controller in fleet.controllers:
            assert controller.process.stop() == 0
        assert [pod.probe("/readyz") for pod in fleet.pods] == [200] * 3
        route = {tenant.host: tenant.move()}
        fleet.controllers[0].start(fleet.config.reference)
        fleet.wait_for(route)
    assert fleet.processes() == before
    assert {pod.proxy.certificate(None) for pod in fleet.pods} == {fallback}


def test_changes_flow_within_the_lease_time_of_a_crash(fleet, tenant, measured):
    tenant.site()
    fleet.start(SHORT_LEASE)
    leader, follower = fleet.leader_and_follower()
    before = fleet.processes()

    with flawless_traffic(fleet.pods, tenant.host):
        wait_for_renewals(fleet, 1)
        start = time.perf_counter()
        leader.process.stop(signal.SIGKILL)
        time_a_move(tenant, fleet.pods)
        delay = time.perf_counter() - start
    measured(f"from the leader's SIGKILL, just after it renewed a lease of {LEASE_SECONDS} s, to a change", delay)
    assert delay < LEASE_SECONDS + TAKEOVER_SECONDS
    assert fleet.lease()["holderIdentity"] == follower.name
    assert fleet.processes() == before


def test_a_paused_leader_that_wakes_changes_nothing(fleet, api, tenant):
    # Each has a configuration of its own, so that it shows whose text is served and whose status is written.
    old, new = fleet.controllers
    tenant.site()
    fleet.start_pods()
    old.start(fleet.spec(SHORT_LEASE, stamp("old"), publish("192.0.2.1")))
    wait_for_stamp(fleet.pods, "old")
    wait_for_address(api, tenant.expose(), "192.0.2.1")
    new.start(fleet.spec(SHORT_LEASE, stamp("new"), publish("192.0.2.2")))
    wait_for_renewals(fleet, 1)
    wait_for_stamp(fleet.pods, "old", timeout=0)

    old.process.send(signal.SIGSTOP)
    tenant.move()
    wait_for_stamp(fleet.pods, "new")
    pod = tenant.move()
    ingress = tenant.ingress("unseen", default_backend="web")
    fleet.wait_for({tenant.host: pod, "any.test": pod})
    wait_for_address(api, ingress, "192.0.2.2")
    reloads, written, term = [each.reloads for each in fleet.processes()], writes(fleet, old), fleet.lease()

    with flawless_traffic(fleet.pods, tenant.host, lambda got: (got.outcome, got.headers["x-stamp"]) == (pod, "new")):
        old.process.send(signal.SIGCONT)
        old.wait_healthy()
        wait_for_renewals(fleet, 3)
    time_a_move(tenant, fleet.pods)
    wait_for_stamp(fleet.pods, "new", timeout=0)
    assert [each.reloads for each in fleet.processes()] == reloads
    assert writes(fleet, old) == written
    assert fleet.lease() | {"renewTime": None} == term | {"renewTime": None}

    # It is a follower like any other.
    assert new.process.stop() == 0
    wait_for_stamp(fleet.pods, "old")


def test_an_idle_cluster_sees_no_writes_but_the_lease(fleet, api, tenant):
    tenant.app()
    ingress = tenant.expose(secret="absent")
    for pod in fleet.pods:
        pod.options["--drift-interval"] = "1s"
    fleet.start(SHORT_LEASE, publish("192.0.2.1"))
    leader, follower = fleet.leader_and_follower()
    wait_for_address(api, ingress, "192.0.2.1")
    tenant.wait_for_warning("Ingress", "web", "absent")
    wait_for_renewals(fleet, 2)

    written, before = writes(fleet, leader), fleet.processes()
    assert any("/ingresses/web/status" in url for _, url in written)
    wait_for_renewals(fleet, 10)
    assert writes(fleet, leader) == written
    assert fleet.processes() == before
    # Both may try to make the first state.
    assert [(verb, url) for verb, url in writes(fleet, follower) if (verb, "/secrets" in url) != ("create", True)] == []
    requests = fleet.requests(leader) + fleet.requests(follower)
    assert [entry["requestURI"] for entry in requests if entry["responseStatus"]["code"] == 403] == []


def test_a_replica_without_credentials_does_not_stand(fleet, tenant):
    tenant.site()
    fleet.start(SHORT_LEASE)
    leader, follower = fleet.leader_and_follower()
    fleet.write_credentials({"tls.key": "lost"})
    follower.close()
    follower.launch(fleet.config.reference)
    follower.wait_for_log("credentials are bad")
    assert leader.process.stop() == 0
    assert not fleet.lease().get("holderIdentity")
    fleet.write_credentials(pki.credentials(pki.controller(fleet.authority), fleet.authority))
    time_a_move(tenant, fleet.pods)
    assert fleet.lease()["holderIdentity"] == follower.name


def test_without_an_election_the_survivor_deploys(new_fleet, tenant):
    tenant.site()
    fleet = new_fleet(series=["3.4"])
    survivor, visitor = fleet.controllers
    alone = {"controller": {"leaderElection": {"enabled": False, "retryPeriod": "100ms"}}}
    fleet.start_pods()
    survivor.start(fleet.spec(alone, stamp("survivor")))
    wait_for_stamp(fleet.pods, "survivor")
    visitor.start(fleet.spec(alone, stamp("visitor")))
    wait_for_stamp(fleet.pods, "visitor")
    assert visitor.process.stop() == 0
    time_a_move(tenant, fleet.pods)
