"""The runbook as HTML: whole, or one alert's steps with its own names in the commands."""

import re
import shlex
from functools import cache
from itertools import pairwise

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup

from monitor.core.installation import shipped
from monitor.core.results import AlertKey
from monitor.outputs.notify.message import RUNBOOK

_EXAMPLES = re.compile(r"loan_approval| --facet race| --group black|2026-03-01")
_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table")


@cache
def whole() -> Markup:
    return _html(_tokens())


def steps(monitor: str, key: AlertKey, since: str, root: str) -> Markup:
    """A facet or group that is empty in `key` is left out of the commands."""
    own = {"loan_approval": monitor, "2026-03-01": since}
    for example, name in ((" --facet race", key.facet), (" --group black", key.group)):
        own[example] = name and f"{example.rpartition(' ')[0]} {shlex.quote(name)}"

    def renamed(token: Token) -> Token:
        content = _EXAMPLES.sub(lambda found: own[found[0]], token.content)
        return token.copy(
            content=content, children=token.children and [*map(renamed, token.children)]
        )

    tokens = [
        *map(renamed, _section(key.metric.lower() if key.kind == "data" else RUNBOOK[key.kind]))
    ]
    return _html(tokens).replace(Markup('href="#'), Markup('href="{}runbook#').format(root))


def _section(anchor: str) -> list[Token]:
    tokens = _tokens()
    headings = [at for at, token in enumerate(tokens) if token.type == "heading_open"]
    for start, end in pairwise([*headings, len(tokens)]):
        if tokens[start].attrGet("id") == anchor:
            return tokens[start + 3 : end]
    return []


@cache
def _tokens() -> list[Token]:
    source = (shipped("docs") / "runbook.md").read_text(encoding="utf-8")
    # The other pages aren't served, so links to them become their paths.
    source = re.sub(r"\[([^]]+)\]\(([\w/-]+\.md)[^)]*\)", r"\1 (`docs/\2`)", source)
    tokens = _MARKDOWN.parse(source)
    for token, title in pairwise(tokens):
        if token.type == "heading_open":  # the anchors that GitHub gives the same file
            token.attrSet("id", re.sub(r"[^\w -]", "", title.content.lower()).replace(" ", "-"))
    return tokens


def _html(tokens: list[Token]) -> Markup:
    return Markup(_MARKDOWN.renderer.render(tokens, _MARKDOWN.options, {}))
