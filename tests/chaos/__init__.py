"""Faults under traffic and churn."""
