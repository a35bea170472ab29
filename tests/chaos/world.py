"""What the faults happen to."""

import os
import random
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass

from chaos.churn import Churn
from chaos.tokens import Tokens
from chaos.traffic import Traffic
from harness import manifests, pki, tools
from harness.agent import Agent
from harness.cluster import Cluster
from harness.fleet import Fleet
from harness.lab import Lab
from harness.tactile import Controller
from harness.tenant import Tenant

_QUICK_ELECTION = {"leaseDuration": "3s", "renewDeadline": "2s", "retryPeriod": "500ms"}
_DISK = "4m"


@dataclass(frozen=True)
class World:
    lab: Lab
    fleet: Fleet
    churn: Churn
    traffic: Traffic
    tokens: Tokens
    dice: random.Random

    @property
    def cluster(self) -> Cluster:
        return self.lab.cluster

    def some_pod(self) -> Agent:
        return self.dice.choice(self.fleet.pods)

    def some_controller(self) -> Controller:
        """Mostly the leader."""
        return self.dice.choices(self.fleet.leader_and_follower(), (3, 1))[0]

    def carry_on(self) -> None:
        """Lets some changes happen."""
        self.churn.advance(self.dice.randint(3, 25))


@contextmanager
def _own_disk(pod: Agent) -> Iterator[None]:
    pod.folder.mkdir()
    tools.output("mount", "-t", "tmpfs", "-o", f"size={_DISK}", "tmpfs", pod.folder)
    try:
        yield
    finally:
        tools.output("umount", "--lazy", pod.folder)


@contextmanager
def open_world(lab: Lab, dice: random.Random) -> Iterator[World]:
    """Before the process has threads. It stays in a mount namespace of its own afterwards."""
    os.unshare(os.CLONE_NEWNS)
    tools.output("mount", "--make-rprivate", "/")
    api = lab.cluster.api
    api.create(manifests.ingress_class())
    untouched = Tenant(api, "untouched")
    untouched.secret("web", pki.server(untouched.host))
    its_pod = untouched.site(secret="web")
    churn = Churn(lab.cluster, random.Random(dice.random()))

    fleet = Fleet(lab)
    tokens = Tokens(lab.cluster, fleet)
    with ExitStack() as stack:
        for pod in fleet.pods:
            pod.options["--drift-interval"] = "1s"
            stack.enter_context(_own_disk(pod))
        stack.enter_context(closing(fleet))
        fleet.start({"controller": {"leaderElection": _QUICK_ELECTION, "debounceInterval": "100ms"}})
        traffic = stack.enter_context(closing(Traffic(fleet.pods, untouched.host, its_pod, churn.protected_urls())))
        yield World(lab, fleet, churn, traffic, tokens, dice)
