"""Figures that tests measure, printed at the end of the run."""

import pytest

_measurements = []


def pytest_terminal_summary(terminalreporter):
    if _measurements:
        terminalreporter.section("measured")
        terminalreporter.line("\n".join(_measurements))


@pytest.fixture
def measured():
    """Takes a time in seconds, prints it at the end of the run, and returns it."""

    def note(what, seconds):
        _measurements.append(f"{seconds * 1000:7.0f} ms  {what}")
        return seconds

    return note


@pytest.fixture
def measured_mib():
    """The same for an amount of memory."""

    def note(what, mib):
        _measurements.append(f"{mib:6.1f} MiB  {what}")
        return mib

    return note


@pytest.fixture
def counted():
    """The same for a number of things."""
    return lambda what, number: _measurements.append(f"{number:7d}     {what}")
