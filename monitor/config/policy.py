"""The `alerts` section: what counts as a breach."""

from decimal import Decimal
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, model_validator

from monitor.core.settings import KeyProblemError, Moment, Name, Section
from monitor.metrics.catalogue import canonical_code, split_code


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
    limits: Annotated[dict[str, Limit], BeforeValidator(_keyed_by_code)] = Field(
        default={"DI": Limit(min=Decimal("0.8")), "EO": Limit(max=Decimal("0.1"))}
    )
    drift: Drift | None = None
    data: DataTolerance = DataTolerance()
    false_alarms_per_year: float = Field(default=0.05, ge=1e-9, le=365)

    @model_validator(mode="after")
    def _limits_can_be_crossed(self) -> Self:
        for code, limit in self.limits.items():
            if code == "EO" and limit.min is not None:
                raise KeyProblemError(("limits", code), "has a min, but 0 is parity. Use max.")
            parity = split_code(code)[0].parity
            if (limit.min or 0) > parity or (limit.max is not None and limit.max < parity):
                raise KeyProblemError(
                    ("limits", code),
                    f"puts parity ({parity}) outside the limit, so a fair model would fail. Check "
                    "min against max, and write fractions, not percentages.",
                )
        return self
