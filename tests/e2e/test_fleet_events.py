"""Every event of the controller's life is published."""

import socket

from fleet_checks import directive
from harness import network, pki, wait

AT_START = """
    ControllerStarted ConfigResourceChanged ConfigParsed ConfigValidationRequest ConfigValidationResponse
    ConfigValidated SecretResourceChanged CredentialsUpdated ResourceIndexUpdated ResourceSyncComplete
    IndexSynchronized ReconciliationTriggered ReconciliationStarted TemplateRendered ValidationStarted
    ValidationCompleted ReconciliationCompleted HAProxyPodsDiscovered HAProxyPodAdded DeploymentStarted
    StorageSyncStarted StorageSyncCompleted InstanceDeployed DeploymentCompleted
"""


def test_each_event_follows_its_cause(new_fleet, tenant):
    def names():
        return [record["name"] for record in controller.records() if record["msg"] == "event"]

    def expect(events, cause):
        earlier = len(names())
        cause()
        wait.equal(lambda: set(events.split()) - set(names()[earlier:]), set())

    tenant.site()
    fleet = new_fleet(series=["3.4"], replicas=1)
    (controller,), (pod,) = fleet.controllers, fleet.pods
    controller.options["--log-level"] = "debug"
    fleet.start()
    wait.equal(lambda: set(AT_START.split()) - set(names()), set())

    expect("ConfigInvalid", lambda: fleet.configure({"unknown": True}))
    expect("TemplateRenderFailed ReconciliationFailed", lambda: fleet.configure(directive('{{ fail("no") }}')))
    expect("ValidationFailed ReconciliationFailed", lambda: fleet.configure(directive("sideways")))
    key = pki.controller(fleet.authority).key_pem
    expect("SecretResourceChanged CredentialsInvalid", lambda: fleet.write_credentials({"tls.key": key}))

    # `haproxy -c` binds nothing, so only the pod finds out that the port is taken.
    port = network.new_port()
    with socket.create_server((pod.address, port)):
        clash = directive(f"bind {pod.address}:{port}") | {"files": {"new.txt": {"template": "new"}}}
        expect("InstanceDeploymentFailed StorageSyncFailed", lambda: fleet.configure(clash))

    expect("HAProxyPodRemoved HAProxyPodsDiscovered", lambda: fleet.home.delete("Pod", pod.name))
    expect("ControllerShutdown", controller.process.stop)
    assert key.splitlines()[1] not in controller.process.log()
    assert "PRIVATE KEY" not in controller.process.log()
