"""The controller library, through the Sum example and a second program."""

import json
import shutil
import subprocess

import pytest
import yaml

from harness import manifests, pki, rbac, tools, wait
from harness.client import Proxy
from harness.webhooks import LibraryProgram, denial, registered

EXAMPLE = tools.ROOT / "examples/sum"


def a_sum(tenant, name="sum", **spec):
    return manifests.manifest("calculator.sample.domain/v1", "Sum", tenant.name, name, spec=spec)


def a_note(tenant, **spec):
    return manifests.manifest("library.test/v1", "Note", tenant.name, "note", spec=spec)


def installed(lab, binary):
    program = LibraryProgram(lab, tools.built(binary))
    program.install()
    return program


@pytest.fixture
def summing(lab):
    return installed(lab, "examples/sum/sum-controller")


@pytest.fixture
def noting(lab):
    return installed(lab, "note-controller")


@pytest.fixture
def start(request):
    def run(program, *options):
        process = program.start(*options)
        request.addfinalizer(process.stop)
        return process

    return run


def wait_for_result(api, obj, result):
    wait.equal(lambda: api.get(obj).get("status"), {"result": result})


def test_the_tutorial_with_kubectl(lab, api, tenant, summing, start):
    def kubectl(*arguments, **options):
        return lab.cluster.kubectl("-n", tenant.name, *arguments, **options)

    def table():
        return kubectl("get", "sum").stdout.split()

    process = start(summing)
    authority = summing.serving.authority_file
    authority.write_text("\ufeff" + authority.read_text(), newline="\r\n")
    columns = ["NAME", "NUMBER", "ONE", "NUMBER", "TWO", "RESULT"]
    with registered(api, summing.local_manifests()[-1], a_sum(tenant, numberOne=-1)):
        kubectl("create", "-f", EXAMPLE / "sample.yaml")
        wait.equal(table, [*columns, "sum-sample", "10", "20", "30"])
        kubectl("patch", "sum", "sum-sample", "--type=merge", "-p", '{"spec": {"numberOne": 5, "numberTwo": null}}')
        wait.equal(table, [*columns, "sum-sample", "5", "0", "5"])

        negative = (EXAMPLE / "sample.yaml").read_text().replace("10", "-10")
        for text, verb in ((negative.replace("sum-sample", "new"), "create"), (negative, "replace")):
            refused = kubectl(verb, "-f-", stdin=text, check=False)
            assert 'admission webhook "vsum.kb.io" denied the request' in refused.stderr
            assert "numberOne: -10 and numberTwo: 20" in refused.stderr
        assert denial(api, a_sum(tenant, numberOne=2**63 - 1, numberTwo=1)).startswith("403 ")
        kubectl("delete", "sum", "sum-sample")

    wait_for_result(api, tenant.apply(manifests.manifest("calculator.sample.domain/v1", "Sum", tenant.name, "bare")), 0)
    wait_for_result(api, tenant.apply(a_sum(tenant, numberOne=2**63 - 2, numberTwo=1)), 2**63 - 1)
    assert process.stop() == 0
    records = [json.loads(line) for line in process.log().splitlines()]
    assert [each for each in records if each.get("sum") == f"{tenant.name}/sum-sample"]
    assert not [each for each in records if each["level"] == "error"]


def test_the_webhooks_certificate_reloads_and_a_bad_one_does_not(summing, start):
    process = start(summing)
    port = Proxy(0, summing.serving.port)
    identity = summing.serving.renew()
    port.wait_for_certificate(None, identity.certificate)
    (summing.serving.folder / "tls.key").write_text(pki.server("other").key_pem)
    wait.until(lambda: port.certificate(None) and "tls.key" in process.log(), what="a complaint")
    assert port.certificate(None) == identity.certificate


def test_the_deployment_has_the_rights_it_needs_and_one_replica_works(lab, api, tenant, neighbour, summing, start):
    objects = list(yaml.safe_load_all(summing.manifests("--image", "example.test/sum:1", "--namespace", tenant.name)))
    by_kind = {obj["kind"]: obj for obj in objects}
    registration = by_kind["ValidatingWebhookConfiguration"]
    assert registration["metadata"]["annotations"] == {
        "cert-manager.io/inject-ca-from": f"{tenant.name}/sum-controller"
    }
    assert registration["webhooks"][0]["clientConfig"]["service"]["path"] == "/validate-calculator-sample-domain-v1-sum"
    assert by_kind["Certificate"]["spec"]["dnsNames"] == [f"sum-controller.{tenant.name}.svc"]
    api.apply(registration, dry_run=True)
    namespace = by_kind["Namespace"]
    api.apply(
        namespace | {"metadata": namespace["metadata"] | {"labels": {"pod-security.kubernetes.io/warn": "restricted"}}}
    )
    for kind in ("ServiceAccount", "ClusterRole", "ClusterRoleBinding", "Role", "RoleBinding", "Service", "Deployment"):
        tenant.apply(by_kind[kind])
        assert api.warnings == []

    replicas = [summing, LibraryProgram(lab, summing.binary)]
    user = {"token": rbac.token(api, tenant.name, "sum-controller")}
    for replica in replicas:
        replica.kubeconfig = lab.cluster.write_kubeconfig(replica.serving.folder / "kubeconfig", user, tenant.name)
    leader = start(replicas[0], "--leader-elect")
    wait_for_result(api, neighbour.apply(a_sum(neighbour, numberOne=1)), 1)
    follower = start(replicas[1], "--leader-elect")
    wait_for_result(api, neighbour.apply(a_sum(neighbour, numberOne=2)), 2)
    assert "reconciling" not in follower.log()
    assert (
        'controller_queue_depth{controller="sums"} 0' in replicas[1].probes.get("localhost", "/metrics").body.decode()
    )
    metrics = replicas[0].probes.get("localhost", "/metrics").body.decode()
    assert "controller_leader 1" in metrics
    assert 'controller_reconciles_total{controller="sums",result="success"}' in metrics

    assert leader.stop() == 0
    wait.equal(lambda: api.get(neighbour.apply(a_sum(neighbour, numberOne=3))).get("status"), {"result": 3}, timeout=5)


def test_a_given_authority_replaces_cert_manager(summing, tmp_path):
    authority = summing.serving.authority_file
    objects = list(yaml.safe_load_all(summing.manifests("--image", "example.test/sum:1", "--ca-file", authority)))
    assert "cert-manager" not in json.dumps(objects)
    assert objects[-1]["webhooks"][0]["clientConfig"]["caBundle"] == manifests.encode(authority.read_text())

    (tmp_path / "empty").touch()
    for options, complaint in (
        (["--ca-file", authority], "requires --webhook-url or --image"),
        (["--ca-file", tmp_path / "empty", "--image", "example.test/sum:1"], "is empty"),
    ):
        refused = subprocess.run([summing.binary, "manifests", *options], capture_output=True, text=True)
        assert (refused.returncode, refused.stdout) == (1, "")
        assert complaint in refused.stderr


def test_owned_objects_retries_and_conditions(api, tenant, noting, start):
    def wait_for_copy(text):
        wait.equal(lambda: api.get(copy)["data"], {"text": text})
        wait.equal(lambda: [each["message"] for each in api.get(note).get("status", {}).get("conditions", [])], [text])
        return api.get(note)["status"]

    process = start(noting)
    copy = manifests.manifest("v1", "ConfigMap", tenant.name, "note")
    note = tenant.apply(a_note(tenant, text="one", failures=3, requeues=2))
    first = wait_for_copy("one")
    assert first["attempts"] == 5
    assert process.log().count("a reconcile failed") == 3
    (owner,) = api.get(copy)["metadata"]["ownerReferences"]
    assert (owner["uid"], owner["controller"]) == (note["metadata"]["uid"], True)

    api.apply(copy | {"data": {"text": "edited"}})
    wait_for_copy("one")
    api.delete(copy)
    wait_for_copy("one")
    tenant.apply(a_note(tenant, text="two"))
    assert wait_for_copy("two")["conditions"][0]["lastTransitionTime"] == first["conditions"][0]["lastTransitionTime"]
    tenant.apply(manifests.manifest("v1", "Secret", tenant.name, "signature"))
    wait.equal(lambda: api.get(copy)["data"], {"text": "two, signed"})
    # A write that woke its own owner again and again would show here.
    metrics = noting.probes.get("localhost", "/metrics").body.decode()
    assert int(metrics.partition('controller="notes",result="success"} ')[2].split()[0]) < 40
    tenant.apply(a_note(tenant, text=""))
    wait.equal(lambda: api.items("v1", "ConfigMap", tenant.name), [])

    theirs = tenant.apply(copy | {"data": {"text": "theirs"}})
    tenant.apply(a_note(tenant, text="three"))
    wait.until(lambda: "isn't ours" in process.log(), what="a complaint")
    assert api.get(copy) == theirs


def test_a_deletion_can_be_refused(request, lab, api, tenant, noting, start):
    start(noting)
    registration = noting.local_manifests()[-1]
    assert registration["webhooks"][0]["rules"][0]["operations"] == ["DELETE"]
    api.apply(registration)
    request.addfinalizer(lambda: api.delete(registration))
    api.apply(a_note(tenant, locked=True))
    deletion = ("-n", tenant.name, "delete", "note", "note")
    wait.until(
        lambda: "it is locked" in lab.cluster.kubectl(*deletion, "--dry-run=server", check=False).stderr, what="it"
    )
    api.apply(a_note(tenant, locked=False))
    lab.cluster.kubectl(*deletion)


def run(*command, **options):
    done = subprocess.run([str(word) for word in command], capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]


@pytest.mark.parametrize("way", ["installed", "fetched"])
@pytest.mark.optimised
def test_the_example_builds_outside_the_checkout(lab, tmp_path, summing, way):
    copy = shutil.copytree(EXAMPLE, tmp_path / "mine", ignore=shutil.ignore_patterns("build"))
    environment = lab.cluster.environment()
    if way == "installed":
        run(
            "cmake",
            "--install",
            tools.ROOT / "build/release",
            "--prefix",
            tmp_path / "prefix",
            "--component",
            "library",
        )
        environment["CMAKE_PREFIX_PATH"] = str(tmp_path / "prefix")
    else:
        repository = tmp_path / "tactile"
        for folder in ("cmake", "src"):
            shutil.copytree(tools.ROOT / folder, repository / folder)
        shutil.copy(tools.ROOT / "CMakeLists.txt", repository)
        for step in ("init", "add .", "-c user.name=test -c user.email=test@example.test commit -m test"):
            run("git", *step.split(), cwd=repository)
        environment["TACTILE_GIT"] = repository.as_uri()
    run("make", "install", "BUILD_TYPE=None", cwd=copy, env=environment)
    assert (copy / "build/manifests.yaml").read_text() == summing.manifests()


def test_the_example_stays_short():
    assert sum(len(path.read_text().splitlines()) for path in EXAMPLE.glob("*.?pp")) < 150
