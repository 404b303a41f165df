"""The public loan-level file of the Home Mortgage Disclosure Act, from 2018 on.

Columns and codes are those of the CFPB's "Public HMDA - Data Fields with Values and Definitions".
"""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

import numpy as np

from monitor.analysis.audit.request import AuditRequest
from monitor.analysis.population import Exclusions
from monitor.core.errors import InputError
from monitor.core.values import NO_VALUE, find_column, fold
from monitor.core.wording import quoted
from monitor.sources.files import frames
from monitor.sources.files.formats import Table
from monitor.sources.files.formats.recoded import RecodedTable, Recoding
from monitor.sources.plan import Plan

_Value = TypeVar("_Value")

ACTION = "action_taken"
_ACTIONS = {
    "1": "originated",
    "2": "approved but not accepted",
    "3": "denied",
    "4": "withdrawn by the applicant",
    "5": "closed for incompleteness",
    "6": "purchased from another lender",
    "7": "that are denied preapproval requests",
    "8": "that are approved preapproval requests",
}
_REFERENCES = {
    "derived_race": "White",
    "derived_ethnicity": "Not Hispanic or Latino",
    "derived_sex": "Male",
    "applicant_age_above_62": "No",
}
_UNKNOWN = {
    "derived_race": ["Race Not Available", "Free Form Text Only"],
    "derived_ethnicity": ["Ethnicity Not Available", "Free Form Text Only"],
    "derived_sex": ["Sex Not Available"],
    "applicant_age_above_62": ["NA"],
}
_PRICE = "interest_rate"
_LTV = ("loan_to_value_ratio", "combined_loan_to_value_ratio")  # the browser's, and the snapshot's
_DTI = "debt_to_income_ratio"

_CODES = frozenset({"exempt", "1111", "8888", "9999"})
# An income of 1111, in thousands, is real. So only these lose the codes that look like numbers.
_NEVER_THAT_LARGE = re.compile(
    r"(co_)?applicant_age|.*_(ratio|term)|interest_rate|rate_spread|intro_rate_period"
)
_DOLLARS = re.compile(
    r"total_(loan_costs|points_and_fees)|origination_charges|discount_points|lender_credits"
    r"|property_value|income|multifamily_affordable_units"
)
# Numbers that are names of kinds. Each has a column of words beside it, named with "_name".
_KINDS = re.compile(
    r".*_(type|purpose|status|method|interest|payment|features)|preapproval|reverse_mortgage"
    r"|open_end_line_of_credit|negative_amortization|submission_of_application|aus_\d"
    r"|initially_payable_to_institution|denial_reason_\d|(state|county)_code|derived_msa_md"
    r"|census_tract|activity_year|total_units|debt_to_income_ratio"
)
_WORDS = {
    "loan_type": {"1": "conventional", "2": "FHA", "3": "VA", "4": "RHS or FSA"},
    "loan_purpose": {
        "1": "home purchase",
        "2": "home improvement",
        "31": "refinancing",
        "32": "cash-out refinancing",
        "4": "other purpose",
        "5": "not applicable",
    },
    "lien_status": {"1": "first lien", "2": "subordinate lien"},
    "occupancy_type": {"1": "principal residence", "2": "second residence", "3": "investment"},
    "denial_reason": {
        "1": "debt-to-income ratio",
        "2": "employment history",
        "3": "credit history",
        "4": "collateral",
        "5": "insufficient cash",
        "6": "unverifiable information",
        "7": "application incomplete",
        "8": "mortgage insurance denied",
        "9": "other",
        "10": "",
    },
    # The file has bands below 36% and from 50%, and whole numbers between.
    _DTI: {str(n): "36%-43%" if n <= 43 else "44%-49%" for n in range(36, 50)},
}


def with_preset(request: AuditRequest, table: Table) -> tuple[AuditRequest, Table]:
    """The request's own settings add to the preset's, or replace them."""
    if request.preset is None:
        return request, table
    if fold(str(request.preset)) != "hmda":
        raise InputError(f'{request.option("preset")} is {quoted(request.preset)}. Use "hmda".')
    held = {_plain(name): name for name in table.columns}
    if ACTION not in held or not held.keys() & _REFERENCES:
        raise InputError(
            f"{request.option('preset')} hmda needs the columns {ACTION} and derived_race, "
            f"derived_ethnicity or derived_sex, and {table.name} lacks some. Use the public file "
            "for 2018 or later, from the HMDA data browser or the snapshot, with its header row."
        )
    recoded = RecodedTable(table, _recodings(held))
    facets, unknown = _respelled(request.facets, held), _respelled(request.unknown, held)
    where = _respelled(request.where, held)
    preset = {held[name]: own for name, own in _REFERENCES.items() if name in held}
    action: Any = where.pop(held[ACTION], {})
    action = {"is": ["1", "2", "3"]} | (action if isinstance(action, dict) else {"is": action})
    if not request.decision or _plain(request.decision) == ACTION:
        request = replace(
            request,
            decision=held[ACTION],
            favorable=request.favorable or ["1", "2"],
            unfavorable=request.unfavorable or ["3"],
            reasons=request.reasons or [name for name in held if name.startswith("denial_reason_")],
        )
    taken = [_plain(name) for name in (*request.prices, request.decision or "")]
    return replace(
        request,
        facets=preset | {name: own or preset.get(name) for name, own in facets.items()},
        unknown=unknown
        | {name: [*_UNKNOWN[_plain(name)], *unknown.get(name, ())] for name in preset},
        where={held[ACTION]: action} | where,
        prices={held[name]: "percent" for name in {_PRICE} & held.keys() - taken}
        | {**request.prices},
        controls={
            name if kind == "number" else _in_words(name, recoded): kind
            for name, kind in request.controls.items()
        },
        reasons=[_in_words(name, recoded) for name in request.reasons],
        features=[_in_words(name, recoded) for name in request.features],
    ), recoded


def _plain(name: str) -> str:
    """As the snapshot spells it: the data browser has hyphens, as in co-applicant_race-1."""
    return re.sub(r"[\s-]", "_", name.strip().casefold())


def _respelled(given: Mapping[str, _Value], held: Mapping[str, str]) -> dict[str, _Value]:
    return {held.get(_plain(name), name): own for name, own in given.items()}


def _in_words(name: str, table: Table) -> str:
    """A code is a kind, and no amount."""
    return find_column(f"{_plain(name)}_name", table.columns) or name


def _recodings(held: Mapping[str, str]) -> dict[str, Recoding]:
    found: dict[str, Recoding] = {}
    for name, column in held.items():
        blank = _CODES if _NEVER_THAT_LARGE.fullmatch(name) else frozenset[str]()
        own = Recoding(column, frozenset({"exempt"}) if _DOLLARS.fullmatch(name) else blank)
        hyphens = re.sub(r"(?<=^co)_|(?<=^open)_|_(?=\d$)|(?<=^derived_msa)_", "-", name)
        twins = [other for other in _LTV if name in _LTV and other not in held]
        same = (spelling for spelling in (name, hyphens) if not find_column(spelling, [column]))
        found |= dict.fromkeys([column, *same, *twins], own)
        if _KINDS.fullmatch(name) and not name.endswith("product_type"):
            words = _WORDS.get(re.sub(r"_\d$", "", name), {})
            found[f"{name}_name"] = Recoding(column, _CODES | NO_VALUE, partial(_word, words))
    return found


def _word(words: Mapping[str, str], code: str) -> str | None:
    return words.get(code, f"code {code}" if code.isdecimal() else code) or None


def exclusions(plan: Plan, table: Table) -> Exclusions:
    """The rows that are outside the population for their action, which is judged first."""
    tests = [own for own in plan.conditions if _plain(own.field.column) == ACTION]
    column, found = tests[0].field.column, Counter[str]()
    for chunk in table.chunks([column, *(own.column for own in plan.counting)]):
        out = ~frames.passes(chunk, tests)
        sizes = np.ones(len(chunk), np.int64)
        if plan.count:  # a row that is left out needs no valid count
            sizes = frames.counts(chunk, plan.count, np.zeros_like(out))
        codes = chunk.text(column).fillna("").to_frame("code").assign(n=sizes)[out]
        for code, n in codes.groupby("code")["n"].sum().items():
            found[fold(str(code))] += int(n)
    told = {f"{_ACTIONS[code]} ({ACTION} {code})": found.pop(code, 0) for code in _ACTIONS}
    told[f"with any other {ACTION}"] = found.total()
    return {column: {words: n for words, n in told.items() if n}}
