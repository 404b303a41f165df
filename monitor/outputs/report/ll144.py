"""The summary of results that an employer publishes under Local Law 144 (6 RCNY 5-303)."""

from datetime import date

from monitor.core import wording
from monitor.core.errors import InputError
from monitor.core.installation import VERSION
from monitor.outputs.report.categories import Roles
from monitor.outputs.report.data import ReportData
from monitor.outputs.report.layout import Block, Context, Facts, PageSection
from monitor.outputs.report.sections.coverage import population_tables
from monitor.outputs.report.sections.local_law import local_law
from monitor.outputs.report.sections.method import meaning, source

KIND = "Bias audit under NYC Local Law 144: summary of results"
# What the rule asks for, and no data can say.
_TO_STATE = ("Independent auditor", "Distribution date", "Explanation of the data")
_BLANK = "To be stated by the employer"


def check(data: ReportData) -> None:
    roles = Roles.of(data.spec, data.settings)
    if inferred := roles.inferred(data.spec):
        raise InputError(
            f"{wording.series(inferred)} is inferred, and a bias audit under Local Law 144 may not "
            "use imputed or inferred data. Use a column of what people reported."
        )
    if not any(roles):
        fix = (
            "Name them with report.sex and report.race." if data.history else "Rename its columns."
        )
        raise InputError(
            "Local Law 144's summary is by sex and by race or ethnicity, and no facet of "
            f"{data.name} has one of those words in its name. {fix}"
        )


def facts(context: Context, today: date) -> dict[str, str]:
    past = context.data.history
    dated = past.as_of.astimezone(past.stored.zone).date() if past else today
    found = {"Date of the audit": dated.isoformat()}
    if past:
        found["Period"] = wording.period(past.spans[0].start, past.spans[-1].end)
    found["Individuals assessed"] = wording.count(context.data.cube.people)
    return {name: context.data.stated.get(name, own) for name, own in found.items()}


def sections(context: Context) -> list[PageSection]:
    data, past = context.data, context.data.history
    stated = {name.casefold() for name in data.stated}
    about = dict(source(context)) | {"Decision": meaning(data.spec.decision)}
    about["Each individual"] = (
        f"Counts once{' a window' * bool(past)}, by {data.spec.person}"
        if data.spec.person
        else "Is one row: someone who was assessed twice counts twice"
    )
    about |= {name: _BLANK for name in _TO_STATE if name.casefold() not in stated}
    about |= {**data.stated, "Calculated with": f"biasmon {VERSION}"}
    blocks: list[Block] = [Facts(about)]
    blocks += population_tables(context)[:1] if data.cube.left_out else []
    if past:
        blocks += past.pruned
        blocks += [
            f"{wording.counted(len(past.left_out), 'window')} of the period were counted under an "
            "earlier configuration, and are left out."
        ] * bool(past.left_out)
    blocks += [f"The data may be misread. {warning}" for warning in data.warnings]
    return [PageSection("data", "The tool and its data", blocks), local_law(context)]
