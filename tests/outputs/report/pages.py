"""Making a page, and reading it as a person would."""

import html
import re

import pandas as pd

from monitor.analysis.audit.request import AuditRequest, open_file
from monitor.analysis.audit.run import run_audit
from monitor.outputs.report.page import audit_page
from tests.project import Project


def text(markup):
    markup = re.sub(r"<(style|svg)\b.*?</\1>", " ", markup, flags=re.S)
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", markup)).split())


class Page:
    def __init__(self, markup):
        self.markup, self.text = markup, text(markup)

    def section(self, name):
        return Page(re.search(rf'<section id="{name}">.*?</section>', self.markup, re.S)[0])

    @property
    def findings(self):
        return self.section("findings").text

    def table(self, section, caption):
        """Each row's cells by its name. Small print follows a cell's figure."""
        tables = re.findall(
            r"<h3>([^<]*)</h3>\s*<div[^>]*>\s*<table.*?<tbody>(.*?)</tbody>",
            self.section(section).markup,
            re.S,
        )
        (body,) = [body for title, body in tables if text(title) == caption]
        rows = [re.findall(r"<t[hd][^>]*>(.*?)</t[hd]>", r, re.S) for r in body.split("<tr>")[1:]]
        return {text(row[0].split("<small>")[0]): [text(cell) for cell in row] for row in rows}


def report(project, *arguments):
    path = project.folder / "report.html"
    project.ok("report", "-o", path, *arguments)
    return Page(path.read_text(encoding="utf-8"))


def people(counts, *columns):
    """Rows from {group, or a tuple of values: (favorable, rows)}."""
    rows = [
        (*(key if isinstance(key, tuple) else (key,)), int(i < good))
        for key, (good, total) in counts.items()
        for i in range(total)
    ]
    return pd.DataFrame(rows, columns=[*columns, "decision"])


def audited(folder, frame, *facets, min_cell=10, reader=None, **options):
    path = folder / "people.csv"
    frame.to_csv(path, index=False)
    binary = {} if "kind" in options else {"favorable": "1"}
    request = AuditRequest(dict.fromkeys(facets), **({"decision": "decision"} | binary | options))
    audit = run_audit(request, open_file(path, request))
    return Page(audit_page(audit, path.name, min_cell=min_cell, reader=reader))


def page_of(folder, frame, *flags):
    """From the command."""
    frame.to_csv(folder / "people.csv", index=False)
    Project(folder).ok("audit", folder / "people.csv", "--report", folder / "page.html", *flags)
    return Page((folder / "page.html").read_text(encoding="utf-8"))


def entries(page):
    return [text(own) for own in re.findall(r"<li .*?</li>", page.section("findings").markup, re.S)]
