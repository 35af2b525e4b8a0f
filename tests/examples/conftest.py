"""A run whose tests were all skipped exits with 77, so that Meson reports it as skipped too."""

import pytest

SKIPPED = 77


def pytest_sessionfinish(session, exitstatus):
    outcomes = session.config.pluginmanager.get_plugin("terminalreporter").stats
    clean = exitstatus in (pytest.ExitCode.OK, pytest.ExitCode.NO_TESTS_COLLECTED)
    if clean and "skipped" in outcomes and "passed" not in outcomes:
        session.exitstatus = SKIPPED
