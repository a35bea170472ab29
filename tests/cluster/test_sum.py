"""The Sum example as a Deployment, by the commands of its README."""

import re
import shutil

import pytest

from harness import manifests, tools, wait
from harness.webhooks import denial

EXAMPLE = tools.ROOT / "examples/sum"
IMAGE = tools.ROOT / "build/images/sum-controller.tar"
NAME = "sum-controller"
NAMESPACE = "sum-controller-system"
KINDS = "namespaces,customresourcedefinitions,clusterroles,clusterrolebindings,validatingwebhookconfigurations"


@pytest.fixture
def follow_readme(cluster, tmp_path):
    """Runs the README's block that has the given command, in a copy of the example."""
    copy = shutil.copytree(EXAMPLE, tmp_path / "mine", ignore=shutil.ignore_patterns("build"))
    # An installed library spares compiling it again.
    prefix = tmp_path / "prefix"
    tools.output("cmake", "--install", tools.ROOT / "build/release", "--prefix", prefix, "--component", "library")
    blocks = re.findall(r"```sh\n(.*?)```", (copy / "README.md").read_text(), re.DOTALL)

    def follow(command):
        (block,) = [each for each in blocks if command in each]
        cluster.run("env", f"--chdir={copy}", f"CMAKE_PREFIX_PATH={prefix}", "bash", "-euo", "pipefail", "-c", block)

    return follow


def test_it_adds_and_denies_and_leaves_nothing(request, cluster, api, tenant, follow_readme):
    def a_sum(**spec):
        return manifests.manifest("calculator.sample.domain/v1", "Sum", tenant.name, "sum", spec=spec)

    def leftovers():
        names = cluster.kubectl("get", KINDS, "--output=name").stdout.split()
        return [name for name in names if re.search(rf"/({NAME}|sums\.calculator)", name)]

    assert IMAGE.exists(), f"{IMAGE} is missing: run `make sum-image`"
    assert leftovers() == [], "the example is installed already"
    # For a failure half way.
    request.addfinalizer(lambda: [cluster.kubectl("delete", name) for name in leftovers()])
    cluster.load_image(IMAGE)
    cluster.restrict(NAMESPACE)
    follow_readme("make deploy")
    assert len(leftovers()) == len(KINDS.split(","))

    (webhook,) = api.get(
        manifests.manifest("admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration", None, NAME)
    )["webhooks"]
    assert webhook["clientConfig"]["service"]["name"] == NAME
    # kube-proxy learns of the pods a moment after they are ready.
    refusal = wait.until(
        lambda: denial(api, a_sum(numberOne=-10, numberTwo=20)), lambda text: "denied" in text, what="the webhook"
    )
    assert "numberOne: -10 and numberTwo: 20 cannot be negative" in refusal
    obj = api.apply(a_sum(numberOne=10, numberTwo=20))
    wait.equal(lambda: api.get(obj).get("status"), {"result": 30})
    pods = cluster.pods(NAMESPACE, f"app.kubernetes.io/name={NAME}")
    assert [pod["status"]["containerStatuses"][0]["restartCount"] for pod in pods] == [0, 0]

    follow_readme("make undeploy")
    assert leftovers() == []
