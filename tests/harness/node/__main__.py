"""Usage: python -m harness.node COMMAND...

Runs a command beside a fresh cluster with real pods, with KUBECONFIG set and kubectl and helm on PATH.
TEST_KUBECONFIG and TEST_LOAD_IMAGE are set too, so tests that the command runs use that cluster.
"""

import subprocess
import sys

from harness.node.cluster import start_cluster

if len(sys.argv) < 2:
    sys.exit(__doc__)
with start_cluster() as cluster:
    sys.exit(subprocess.run(sys.argv[1:], env=cluster.environment(), check=False).returncode)
