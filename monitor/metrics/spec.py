"""What to measure: the decision, its outcome, the facets to compare, and which metrics.

A monitor has a spec beside its source, windows and policy. An audit has a spec and a table.
"""

from datetime import timedelta
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    PrivateAttr,
    field_validator,
    model_validator,
)

from monitor.core import caps
from monitor.core.cube import STORED_DIGITS, crossed, crossing, facet_title
from monitor.core.results import Reason, Why
from monitor.core.settings import (
    Duration,
    KeyProblemError,
    Listed,
    Location,
    Name,
    Names,
    Place,
    Section,
    Selector,
    as_list,
    check_disjoint,
    set_keys,
)
from monitor.core.values import NO_VALUE, Values, digest, shortest
from monitor.core.wording import listed, quoted
from monitor.metrics.catalogue import CORE, FOR_TERMS, METRICS, OPT_IN, canonical_code, split_code
from monitor.metrics.facet import Facet
from monitor.metrics.metric import DecisionType
from monitor.metrics.rows import Rows


class Term(Section):
    """A further decision that comes with the first, such as a price or a grade."""

    column: Name | None = None  # default: the term's name
    type: Literal["number", "categories"]
    adverse: Literal["high", "low"] | None = None
    unit: Literal["percent", "fraction", "bps"] | None = None  # of a rate

    @model_validator(mode="after")
    def _directed(self) -> Self:
        _check_direction(self.type, self.adverse, required=True)
        if self.unit and self.type != "number":
            raise KeyProblemError(("unit",), "is for type: number only. Drop it.")
        return self

    @property
    def basis_points(self) -> int:
        """In one of its units."""
        return {"percent": 100, "fraction": 10_000, "bps": 1, None: 0}[self.unit]


class Decision(Section):
    column: Name
    type: DecisionType = "binary"
    favorable: Selector | None = None
    unfavorable: Selector | None = None
    adverse: Literal["high", "low"] | None = None

    @field_validator("favorable", "unfavorable")
    @classmethod
    def _as_numbers(cls, own: Selector | None) -> Selector | None:
        """A decision is never a version, so 0.50 is 0.5."""
        listed = isinstance(own, Values) and {shortest(value) for value in own.members}
        return Values(tuple(sorted(listed))) if listed else own

    @model_validator(mode="after")
    def _coherent(self) -> Self:
        _check_direction(self.type, self.adverse, required=not isinstance(self, Outcome))
        if self.type != "binary" and (self.favorable or self.unfavorable):
            raise KeyProblemError(("type",), f"is {self.type}. Drop it, or drop favorable.")
        if self.type == "binary" and not self.favorable:
            raise KeyProblemError(
                ("favorable",), "is missing. Add it, or set type to categories or number."
            )
        if self.favorable and self.unfavorable:
            check_disjoint((), {"favorable": self.favorable, "unfavorable": self.unfavorable})
        return self


class ModelDecision(Decision):
    final: Name | None = None  # a column: the decision after any override, spelled in the same way

    @model_validator(mode="after")
    def _can_be_overridden(self) -> Self:
        if self.final and self.type != "binary":
            raise KeyProblemError(("final",), "is for binary decisions only. Drop it.")
        return self


class Scoring(Section):
    column: Name
    adverse: Literal["high", "low"] | None = None
    digits: int = Field(default=3, ge=STORED_DIGITS, le=6)  # that a monitor keeps

    @model_validator(mode="before")
    @classmethod
    def _may_be_a_name(cls, raw: Any) -> Any:
        return {"column": raw, "digits": STORED_DIGITS} if isinstance(raw, str) else raw


class Outcome(Decision):
    matures_after: Duration = timedelta(0)
    missing: Literal["unknown", "favorable", "unfavorable"] = "unknown"

    @model_validator(mode="after")
    def _can_assume(self) -> Self:
        if self.type != "binary" and self.missing != "unknown":
            raise KeyProblemError(("missing",), "is for binary outcomes only. Drop it.")
        return self


def _check_direction(kind: DecisionType, adverse: str | None, *, required: bool) -> None:
    if kind == "number" and required and not adverse:
        raise KeyProblemError(
            ("adverse",), "is missing. Say which is worse for the person: high, or low."
        )
    if kind != "number" and adverse:
        raise KeyProblemError(("adverse",), "is for type: number only. Drop it.")


MetricCode = Annotated[str, AfterValidator(canonical_code)]


def _as_keys(location: Location) -> str:
    return ".".join(map(str, location))


def _crossing(raw: Any) -> Any:
    names = isinstance(raw, list | tuple) and all(isinstance(name, str) for name in raw)
    return crossing(raw) if names else raw


def _by_name(raw: Any) -> Any:
    """From a list of names, some of which may come with their kind."""
    if not isinstance(entries := as_list(raw), list | tuple):
        return raw
    if not all(isinstance(own, str | dict) for own in entries):
        raise ValueError("Write a list of columns, as in [fico, {loan_type: categories}].")
    each = (own if isinstance(own, dict) else {own: None} for own in entries)
    return {name: kind for own in each for name, kind in own.items()}


Controls = Annotated[dict[Name, Literal["number", "categories"] | None], BeforeValidator(_by_name)]


class Spec(Section):
    decision: ModelDecision
    outcome: Outcome | None = None
    person: Name | None = None  # a key, so that each person counts once a window
    facets: dict[Name, Facet] = Field(default={}, max_length=caps.FACETS_PER_MONITOR)
    intersections: tuple[tuple[Name, ...], ...] = Field((), max_length=caps.FACETS_PER_MONITOR)
    strata: Annotated[Name | None, BeforeValidator(_crossing)] = None
    segments: Names = Field((), max_length=caps.SEGMENTS_PER_MONITOR)
    features: Names = ()
    scoring: Scoring | None = Field(default=None, alias="score")
    terms: dict[Name, Term] = Field(default={}, max_length=caps.TERMS_PER_MONITOR)
    controls: Controls = Field(default={}, max_length=caps.CONTROLS_PER_MONITOR)
    reasons: Names = Field((), max_length=caps.SEGMENTS_PER_MONITOR)  # columns of reason codes
    literal: Listed | None = None  # words such as NA that are values here, and not missing ones
    metrics: Annotated[tuple[MetricCode, ...], BeforeValidator(as_list)] = ()

    _place: Place = PrivateAttr(default_factory=lambda: _as_keys)
    _folder: Path = PrivateAttr(default=Path())

    @field_validator("facets", mode="before")
    @classmethod
    def _may_be_a_list(cls, raw: Any) -> Any:
        plain = isinstance(raw, list) and all(isinstance(name, str) for name in raw)
        return dict.fromkeys(raw) if plain else raw

    @model_validator(mode="after")
    def _parts_fit(self) -> Self:
        for index, code in enumerate(self.metrics):
            self.check_term(code, ("metrics", index))
        if self.outcome and self.outcome.type != self.decision.type:
            raise KeyProblemError(
                ("outcome", "type"), f"must be the decision's type, {self.decision.type}. Set it."
            )
        if self.decision.type != "binary" and any(f.counterfactual for f in self.facets.values()):
            raise KeyProblemError(("facets",), "has a counterfactual. It needs a binary decision.")
        if self.decision.type != "binary" and self.reasons:
            raise KeyProblemError(("reasons",), "is for binary decisions only. Drop it.")
        names = set(self.facets)
        for index, parts in enumerate(self.intersections if self.facets else ()):
            at = ("intersections", index)
            if strangers := [part for part in parts if part not in self.facets]:
                raise KeyProblemError(
                    at, f"names {listed(strangers)}. Use facets: {listed(self.facets)}."
                )
            if len(parts) < 2 or len(set(parts)) < len(parts):
                raise KeyProblemError(at, "needs two or more different facets, as in [sex, race].")
            if sum(self.facets[part].inferred for part in parts) > 1:
                raise KeyProblemError(
                    at, "crosses two inferred facets, whose joint probability is unknown. Drop it."
                )
            if crossed(parts) in names:
                raise KeyProblemError(at, f"repeats {quoted(crossed(parts))}. Keep one of them.")
            names.add(crossed(parts))
        return self

    def check_term(self, code: str, at: Location) -> None:
        """That a code such as SMD:rate names a term, and a metric that the term can have."""
        metric, term = split_code(code)
        if ":" in code and term not in self.terms:
            problem = f"names the term {quoted(term)}, but the terms are {listed(self.terms)}."
            raise KeyProblemError(at, f"{problem} Add it under terms.")
        if term and metric.code not in (usable := FOR_TERMS[self.terms[term].type]):
            raise KeyProblemError(at, f"is not defined for that term. Use {listed(usable)}.")
        unitless = not self.terms[term].unit if term else at[0] != "metrics"
        if "unit" in metric.inputs and unitless:
            raise KeyProblemError(
                at,
                f"needs a term that has a unit, such as percent. Write it as {metric.code}:rate.",
            )

    def written_at(self, place: Place, folder: Path = Path()) -> Self:
        self._place, self._folder = place, folder
        return self

    def without(self, *keys: str) -> Self:
        """With these keys as if they had never been set."""
        fields = Spec.model_fields.items()
        unset = {name: own.get_default() for name, own in fields if (own.alias or name) in keys}
        return self.model_copy(update=unset)

    def with_decision_alone(self) -> Self:
        """For an analysis that has no use for controls, overrides or reasons."""
        decision = self.decision.model_copy(update={"final": None})
        return self.without("controls", "reasons").model_copy(update={"decision": decision})

    @property
    def score(self) -> str | None:
        """The column."""
        return self.scoring.column if self.scoring else None

    def place(self, *keys: str | int) -> str:
        """Where one of the keys is written, to begin an error with."""
        return self._place(keys)

    def file(self, path: str) -> Path:
        """A path, which in a configuration is relative to that file's folder."""
        return self._folder / Path(path).expanduser()

    @property
    def all_facets(self) -> dict[str, tuple[str, ...]]:
        """Every facet and intersection, with the plain facets that it is made of."""
        plain = {name: (name,) for name in self.facets}
        return plain | {crossed(parts): parts for parts in self.intersections}

    @property
    def estimators(self) -> dict[str, str]:
        """Each facet or intersection that is inferred, with its estimator."""
        return {
            name: self.facets[part].estimator
            for name, parts in self.all_facets.items()
            for part in parts
            if self.facets[part].inferred
        }

    def title(self, facet: str) -> str:
        return facet_title(facet, inferred=facet in self.estimators)

    @property
    def dimensions(self) -> tuple[str, ...]:
        """The columns that each facet is broken down by: strata, then segments."""
        return tuple(dict.fromkeys(filter(None, (self.strata, *self.segments))))

    @property
    def no_value(self) -> frozenset[str]:
        """The spellings of a missing value."""
        return NO_VALUE.difference(self.literal.members if self.literal else ())

    @property
    def rows(self) -> Rows:
        return Rows()

    @property
    def matures_after(self) -> timedelta:
        return self.outcome.matures_after if self.outcome else timedelta(0)

    def facet_fingerprint(self, name: str) -> str:
        """What a default reference was chosen under. It stays chosen while this stays the same."""
        return digest(
            [name, set_keys(self.facets[name], "reference", "counterfactual", "estimator")]
        )

    @property
    def codes(self) -> list[str]:
        """The metrics under `metrics:`, or else all that the columns allow."""
        if self.metrics:
            return list(dict.fromkeys(self.metrics))
        binary = self.decision.type == "binary"
        always = (*CORE, *(["CDDL"] if self.outcome else [])) if binary else ()
        own = [c for c in METRICS if c in always or not (c in OPT_IN or self.lacks(c))]
        of_terms = [f"{c}:{name}" for name, t in self.terms.items() for c in FOR_TERMS[t.type]]
        return own + [code for code in of_terms if not self.lacks(code)]

    def type_of(self, code: str) -> DecisionType:
        """That of the decision, or of the term that the code names."""
        term = split_code(code)[1]
        return self.terms[term].type if term else self.decision.type

    def lacks(self, code: str) -> Reason | None:
        """Why this metric can't be computed under this spec, if it can't."""
        metric, term = split_code(code)
        if term and term not in self.terms:
            return Why.NOT_CONFIGURED.because(f"the monitor has no term {term}")
        if self.type_of(code) not in metric.types:
            return Why.NOT_DEFINED.because(f"the decision is of type {self.type_of(code)}")
        missing = self.missing_input(code)
        return Why.NOT_CONFIGURED.because(f"the monitor has no {missing}") if missing else None

    def missing_input(self, code: str) -> str | None:
        """The first key that the metric needs, and that isn't set."""
        metric, term = split_code(code)
        has = {
            "outcome": self.outcome or term,
            "strata": self.strata,
            "score": self.score,
            "features": self.features,
            "controls": self.controls,
            "final": self.decision.final,
            "reasons": self.reasons,
            "unit": term and self.terms[term].unit,
            "number": self.score or self.type_of(code) == "number",
            "counterfactual": any(facet.counterfactual for facet in self.facets.values()),
        }
        missing = (need for need in metric.inputs if not has.get(need, True))
        return next((need.replace("number", "score") for need in missing), None)


class TableSpec(Spec):
    """A spec for one table, of which some rows may be left out, or stand for several."""

    source: Rows = Rows()

    @property
    def rows(self) -> Rows:
        return self.source
