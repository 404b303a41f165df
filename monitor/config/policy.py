"""The `alerts` section: what counts as a breach."""

from decimal import Decimal
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from monitor.core.settings import KeyProblemError, Location, Moment, Name, Section
from monitor.metrics.catalogue import canonical_code, parts_of, split_code
from monitor.metrics.spec import Spec


def _keyed_by_code(raw: Any) -> Any:
    if not isinstance(raw, dict):
        return raw
    by_code = {}
    for spelling, value in raw.items():
        try:
            code = canonical_code(spelling)
        except ValueError as fix:
            raise KeyProblemError((spelling,), f"is not a metric that can alert. {fix}") from None
        if not split_code(code)[0].has_interval:
            raise KeyProblemError((spelling,), "has no interval to judge. Use another metric.")
        if code in by_code:
            raise KeyProblemError((spelling,), f"repeats {code}. Keep one of them.")
        by_code[code] = value
    return by_code


class Limit(Section):
    min: Decimal | None = Field(default=None, ge=-(10**12))
    max: Decimal | None = Field(default=None, le=10**12)

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.min is None and self.max is None:
            raise KeyProblemError((), "is empty. Give min, max or both.")
        if self.min is not None and self.max is not None and self.min >= self.max:
            raise KeyProblemError(("min",), f"is {self.min}. Set it below max, {self.max}.")
        return self

    @property
    def bounds(self) -> list[float]:
        return [float(bound) for bound in (self.min, self.max) if bound is not None]


Limits = Annotated[dict[str, Limit], BeforeValidator(_keyed_by_code)]
_FOUR_FIFTHS = Limit(min=Decimal("0.8"))
_QUARTER_POINT = Limit(max=Decimal(25))
DEFAULT_WATCH = {"AIR": _FOUR_FIFTHS}


class BaselineChoice(Section):
    windows: int | None = Field(default=None, ge=1, le=10_000)
    start: Moment | None = Field(default=None, alias="from")
    end: Moment | None = Field(default=None, alias="to")
    path: Name | None = None

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        kinds = [self.windows, self.start or self.end, self.path]
        if sum(kind is not None for kind in kinds) != 1 or bool(self.start) != bool(self.end):
            raise KeyProblemError((), "needs exactly one of: windows; from and to; path. Give one.")
        if self.start and self.end and self.start.isoformat() >= self.end.isoformat():
            raise KeyProblemError(("to",), "is not after from. Use the day after the last one.")
        return self


class Drift(Section):
    baseline: BaselineChoice = BaselineChoice(windows=28)
    tolerance: Annotated[
        dict[str, Annotated[Decimal, Field(ge=0, le=10**12)]], BeforeValidator(_keyed_by_code)
    ] = Field(default={"DPPL": Decimal("0.02")}, min_length=1)


class DataTolerance(Section):
    coverage_drop: float = Field(default=0.05, gt=0, le=1)
    invalid_decisions: float = Field(default=0.01, gt=0, le=1)
    shrinkage: float = Field(default=0.02, ge=0, le=1)


class Policy(Section):
    limits: Limits = Field(default={"DI": _FOUR_FIFTHS, "EO": Limit(max=Decimal("0.1"))})
    watch: Limits = Field(default=DEFAULT_WATCH)  # these never page
    drift: Drift | None = None
    data: DataTolerance = DataTolerance()
    false_alarms_per_year: float = Field(default=0.05, ge=1e-9, le=365)
    noise: Literal["learned", "sampling"] = "learned"

    @property
    def _every_limit(self) -> list[tuple[str, str, Limit]]:
        return [
            (k, code, own) for k in ("limits", "watch") for code, own in getattr(self, k).items()
        ]

    @model_validator(mode="after")
    def _limits_can_be_crossed(self) -> Self:
        for key, code, limit in self._every_limit:
            if parts_of(code) and limit.min is not None:
                raise KeyProblemError((key, code), "has a min, but 0 is parity. Use max.")
            parity = split_code(code)[0].parity
            if (limit.min or 0) > parity or (limit.max is not None and limit.max < parity):
                raise KeyProblemError(
                    (key, code),
                    f"puts parity ({parity}) outside the limit, so a fair model would fail. Check "
                    "min against max, and write fractions, not percentages.",
                )
        return self

    def limits_for(self, spec: Spec) -> dict[str, Limit]:
        """By default DI has two sides where no value is favorable, and each rate has a limit."""
        if "limits" in self.model_fields_set:
            return self.limits
        rates = {f"BPS:{name}": _QUARTER_POINT for name, own in spec.terms.items() if own.unit}
        if spec.decision.type == "binary":
            return self.limits | rates
        return {"DI": Limit(min=Decimal("0.8"), max=Decimal("1.25"))} | rates

    def judged(self, spec: Spec) -> list[tuple[str, str]]:
        """The kind and metric of each limit and drift alert that the spec's columns allow."""
        drifting = self.drift.tolerance if self.drift else {}
        kinds = (("limit", self.limits_for(spec)), ("drift", drifting)) if spec.facets else ()
        return [(kind, c) for kind, codes in kinds for c in sorted(codes) if not spec.lacks(c)]

    def watched(self, spec: Spec) -> dict[str, Limit]:
        """The limits that can only put a group on watch."""
        limited = self.limits_for(spec) if spec.facets else self.watch
        return {c: own for c, own in self.watch.items() if c not in limited and not spec.lacks(c)}

    def check_against(self, spec: Spec, at: Location) -> None:
        """Every term that a code names exists, and every limit lies where its metric can."""
        for code in self.drift.tolerance if self.drift else ():
            spec.check_term(code, (*at, "drift", "tolerance", code))
        for key, code, limit in self._every_limit:
            spec.check_term(code, (*at, key, code))
            lowest, highest = split_code(code)[0].bounds
            for side, bound in (("min", limit.min), ("max", limit.max)):
                if spec.type_of(code) != "number" and not lowest <= (bound or 0) <= highest:
                    raise KeyProblemError(
                        (*at, key, code, side),
                        f"is {bound}. Use a number between {lowest:.3g} and {highest:.3g}: limits "
                        "are fractions, not percentages.",
                    )
