"""What the node and its parent agree on: addresses, and places in the node's folder."""

from harness.cluster import SERVICES

NAME = "node"
ADDRESS = "172.30.0.1"
PODS = "10.244.0.0/24"
LOAD_BALANCERS = "172.31.0.0/16"
API_SERVICE = str(SERVICES[1])
DNS_SERVICE = str(SERVICES[10])

# Arguments of `ip`. Both ends of the link are inside, so nothing leads out. Without a default route, the kernel
# would refuse a connection to a Service before kube-proxy's rules could redirect it.
LINKS = (
    "link add uplink up type veth peer name nowhere",
    "link set nowhere up",
    f"address add {ADDRESS}/24 dev uplink",
    "route add default dev uplink",
)

KUBECONFIG = "control-plane/kubeconfig"
RUNTIME_SOCKET = "containerd.sock"
READY = "ready"
