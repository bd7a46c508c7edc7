"""The README and the pages of docs/, as their fenced blocks."""

import re
import textwrap

from lab.checkout import CHECKOUT

PAGES = [CHECKOUT / "README.md", *sorted((CHECKOUT / "docs").glob("*.md"))]
FENCED = re.compile(r"^( *)```(\w*)\n(.*?)^\1```", re.S | re.M)


def blocks(language):
    """Each with its page's name."""
    found = ((page.name, match) for page in PAGES for match in FENCED.finditer(page.read_text()))
    return [(name, textwrap.dedent(match[3])) for name, match in found if match[2] == language]


def commands_in(block):
    """A line goes on after a backslash or an operator, and within quotes or a function."""
    commands, pending = [], ""
    for line in block.splitlines():
        pending += re.sub(r"\s+# .*", "", line) + "\n"
        is_open = pending.count("'") % 2 or pending.count("{") > pending.count("}")
        if not is_open and not pending.rstrip().endswith(("\\", "&&", "|")):
            commands += filter(None, [pending.strip()])
            pending = ""
    assert not pending, block
    return commands
