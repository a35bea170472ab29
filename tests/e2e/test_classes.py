"""Which Ingresses are ours."""

from harness import manifests
from harness.manifests import path, rule


def classless(tenant, name):
    host = f"{name}.{tenant.host}"
    return host, manifests.ingress(tenant.name, name, rule(host, path("/", "web")), class_name=None)


def test_the_controller_of_the_class_decides(proxy, tenant, settle):
    pod = tenant.app()
    tenant.ingress("web", rule(tenant.host, path("/", "web")), class_name=tenant.name)
    settle(proxy)
    assert proxy.get(tenant.host).status == 404

    tenant.apply(manifests.ingress_class(tenant.name))
    proxy.wait_for({tenant.host: pod})

    tenant.delete("IngressClass", tenant.name)
    proxy.wait_for({tenant.host: 404})


def test_the_class_of_another_controller_is_left_alone(proxy, tenant):
    pod = tenant.app()
    foreign, ours = f"{tenant.name}-foreign", f"{tenant.name}-ours"
    host, without_class = classless(tenant, "classless")
    tenant.apply(without_class)
    tenant.apply(manifests.ingress_class(foreign, "example.test/other", default=True))
    tenant.apply(manifests.ingress_class(ours))
    for name in (foreign, ours):
        tenant.ingress(name, rule(f"{name}.test", path("/", "web")), class_name=name)
    proxy.wait_for({f"{ours}.test": pod, f"{foreign}.test": 404, host: 404})


def test_an_ingress_without_a_class_follows_the_default_class(proxy, api, tenant, settle):
    pod = tenant.app()
    # It comes first, or the API server would fill in the class.
    host, ingress = classless(tenant, "web")
    tenant.apply(ingress)
    settle(proxy)
    assert proxy.get(host).status == 404

    api.apply(manifests.ingress_class(default=True))
    try:
        proxy.wait_for({host: pod})
    finally:
        api.apply(manifests.ingress_class())
    proxy.wait_for({host: 404})


def test_the_old_annotation_names_a_class(proxy, tenant):
    pod = tenant.app()
    expected = {}
    for name, outcome in (("other", 404), ("tactile", pod)):
        host, ingress = classless(tenant, name)
        tenant.apply(manifests.annotated(ingress, {"kubernetes.io/ingress.class": name}))
        expected[host] = outcome
    proxy.wait_for(expected)


def test_another_installation_serves_only_its_own_class(local, spec, tenant):
    pod = tenant.app()
    controller = f"{manifests.CONTROLLER}/internal"
    tenant.apply(manifests.ingress_class(tenant.name, controller))
    tenant.expose()
    tenant.ingress("internal", rule("internal.test", path("/", "web")), class_name=tenant.name)
    local.start(spec(ingressClassName=tenant.name, ingressControllerName=controller))
    local.proxy.wait_for({"internal.test": pod, tenant.host: 404}, timeout=0)
