"""Real Kubernetes, HAProxy and Tactile processes in a private network, for the tests, the demo and the benchmark."""
