"""A cluster with real pods: one node in namespaces of its own, or an existing cluster that is named."""
