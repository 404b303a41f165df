"""The manual's pages, and the examples in them."""

import re
import shlex

from tests.paths import ROOT

DOCS = ROOT / "docs"
MANUAL = sorted(DOCS.rglob("*.md"))
NAMES = [path.relative_to(DOCS).with_suffix("").as_posix() for path in MANUAL]
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", ROOT / "examples" / "README.md", *MANUAL]


def page(name):
    """By its path under docs/, such as "reference/metrics"."""
    return (DOCS / f"{name}.md").read_text(encoding="utf-8")


def prose(path):
    """A page without its fenced examples, whose comments look like headings."""
    return re.sub(r"(?s)```.*?```", "", path.read_text(encoding="utf-8"))


def anchors(path):
    """Those that GitHub gives the page's headings."""
    headings = re.findall(r"(?m)^#+ (.+)", prose(path))
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def links(path):
    """Each link within the repository, as a file and an anchor that may be empty."""
    targets = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(path))
    return [((path.parent / file).resolve() if file else path, anchor) for file, anchor in targets]


def blocks(name, language):
    return re.findall(rf"(?s)```{language}\n(.*?)```", page(name))


def commands(name):
    """The arguments of each `biasmon` line in the page's shell examples, in order."""
    lines = "".join(blocks(name, "sh")).replace("\\\n", "").splitlines()
    words = [shlex.split(line, comments=True) for line in lines if line.startswith("biasmon ")]
    return [own[1 : own.index(">") if ">" in own else None] for own in words]
