"""Ends a run by saying what was not tested, and fails CI for any skip but a missing libtpu's."""

import json
import os
from collections import Counter

import pytest

from sites import ROOT
from sublane.site.pages import tally
from sublane.words import counted

WITHOUT_LIBTPU = "libtpu is not installed"


def reason_of(report):
    return report.longrepr[2].removeprefix("Skipped: ")


def failed_unless_allowed(report):
    is_skip = report.skipped and not hasattr(report, "wasxfail")
    may_lack = "libtpu" in os.environ.get("SUBLANE_MAY_LACK", "")
    if is_skip and os.environ.get("CI") and not (may_lack and reason_of(report) == WITHOUT_LIBTPU):
        report.outcome, report.longrepr = "failed", f"CI allows no such skip: {reason_of(report)}"
    return report


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport():
    return failed_unless_allowed((yield))


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_make_collect_report():
    return failed_unless_allowed((yield))


def pytest_addoption(parser):
    parser.addoption("--built", metavar="SITE", help="the course, already built, to test and count")


def pytest_unconfigure(config):
    """After pytest's own last line."""
    if (terminal := config.pluginmanager.get_plugin("terminalreporter")) is None:
        return
    reasons = Counter(map(reason_of, terminal.stats.get("skipped", [])))
    lines = [f"SKIPPED {counted(n, 'test')}: {reason}." for reason, n in reasons.items()]
    if site := config.getoption("--built", None):
        counts = json.loads((ROOT / site / tally.FILE).read_text())
        lines += [
            f"UNCHECKED {counted(counts['unchecked'].get(tool, 0), 'claim')}, for want of {tool}."
            for tool in counts["gaps"]
        ]
        lines += [f"Checked {counted(counts['claims'], 'claim')} of the course."]
    for line in lines:
        terminal.write_line(line, yellow=True, bold=True)
