"""The README and the pages of docs/, as their fenced blocks."""

import itertools
import re
import textwrap

from lab.checkout import CHECKOUT

# The other pages take the reader to have been through a tutorial.
PAGES = sorted(
    [CHECKOUT / "README.md", *(CHECKOUT / "docs").rglob("*.md")],
    key=lambda page: (page.parent.name != "tutorials", page),
)
FENCED = re.compile(r"^( *)```(\w*)\n(.*?)^\1```", re.S | re.M)


def blocks(language):
    """Each with its page's name."""
    found = ((page.name, match) for page in PAGES for match in FENCED.finditer(page.read_text()))
    return [(name, textwrap.dedent(match[3])) for name, match in found if match[2] == language]


def prose_of(page):
    return FENCED.sub("", page.read_text())


def broken_links(page):
    def anchors_of(target):
        headings = re.findall(r"^#+ (.*)", prose_of(target), re.M)
        return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}

    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose_of(page)):
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors_of(target)):
            yield f"{path}#{anchor}"


def shown_outputs():
    """By page and command, the output that the manual shows after a block's last command."""
    for page in PAGES:
        for before, block in itertools.pairwise(FENCED.finditer(page.read_text())):
            if block[2] == "text":
                yield (page.name, commands_in(before[3])[-1]), block[3]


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
