"""The list of reports. The command, its help, the route and Python all follow it.

Each report is the function `<name>` in `questions/reports/<name>.py`. The list stands apart from them, so that help
and the types of answers need not import the graph.
"""

from typing import NamedTuple


class ReportEntry(NamedTuple):
    """What has to be known of a report before it is run."""

    summary: str
    options: tuple[str, ...] = ()
    """The fields of `ReportRequest` that its function takes as keywords."""
    advises_removal: bool = False
    """If so, it looks at the gate's period by default, and refuses an empty one."""


REPORTS = {
    "stale": ReportEntry("readers and writers that stopped"),
    "denied": ReportEntry("who is refused what, and since when"),
    "grants": ReportEntry(
        "ACLs that nobody uses, and the narrowest ACLs for what each principal does", advises_removal=True
    ),
    "unread": ReportEntry("topics that are written and never read, or read and never written"),
    "sensitive": ReportEntry("every place that a tag or a column reaches, or has reached", options=("column", "tag")),
    "unowned": ReportEntry("nodes that have no owner, and the owners next to them"),
}
