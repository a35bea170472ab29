"""Runs the Gateway API's conformance suite."""
