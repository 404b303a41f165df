"""A protected attribute: its groups, its reference, and the column or inference that gives it."""

import re
from typing import Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from monitor.core import caps
from monitor.core.settings import KeyProblemError, Listed, Name, Section, Selector, check_disjoint
from monitor.core.values import OTHERS, Values, fold
from monitor.core.wording import listed, quoted

# The Census Bureau's six: Hispanic people of any race, and five races without them.
RACES = ("white", "black", "api", "native", "multiple", "hispanic")
PLACES = ("block_group", "tract", "zip")  # the finest first
SURGEO_CENSUS = 2010
THE_REST = "others"  # in place of a column: whatever probability the other columns leave


class Census(Section):
    """The user's own Census files. Whichever is left out comes from the `surgeo` package."""

    vintage: Name | None = None
    surnames: Name | None = None
    block_group: Name | None = None
    tract: Name | None = None
    zip: Name | None = None

    @model_validator(mode="after")
    def _dated(self) -> Self:
        if not self.vintage and self.files:
            raise KeyProblemError(("vintage",), "is missing. Give the year of these files.")
        return self

    @property
    def files(self) -> tuple[str, ...]:
        """The keys that name a file."""
        return tuple(key for key in ("surnames", *PLACES) if getattr(self, key))

    @property
    def year(self) -> int | None:
        """The census whose geography was in force in the last year that `vintage` names."""
        years = re.findall(r"(?<!\d)(?:19|20)\d\d(?!\d)", self.vintage or "")
        return int(max(years)) // 10 * 10 if years else None


class Bisg(Section):
    """Each key but `census` names a column."""

    surname: Name
    block_group: Name | None = None
    tract: Name | None = None
    zip: Name | None = None
    census: Census = Census()

    @property
    def vintage(self) -> str:
        """That of the finest geography, with any table that differs: "2020 (surnames 2010)"."""
        tables = self.levels | {"surnames": self.census.surnames}
        years = {
            table: str(self.census.vintage if own else SURGEO_CENSUS)
            for table, own in tables.items()
        }
        main = next(iter(years.values()))
        others = ", ".join(f"{table} {year}" for table, year in years.items() if year != main)
        return f"{main} ({others})" if others else main

    @property
    def levels(self) -> dict[str, str | None]:
        """The places that the columns can match, each with its key in `census`; None is surgeo."""
        own = self.census.files
        levels: dict[str, str | None] = {}
        if self.block_group and "block_group" in own:
            levels["block_group"] = "block_group"
        if self.block_group or self.tract:
            levels["tract"] = next((key for key in ("tract", "block_group") if key in own), None)
        if self.zip:
            levels["zip"] = "zip" if "zip" in own else None
        return levels

    @property
    def columns(self) -> dict[str, str]:
        return {key: own for key in ("surname", *PLACES) if (own := getattr(self, key))}


class Facet(Section):
    column: Name | None = None  # default: the facet's name
    born: Name | None = None  # a column of birth dates, for the age on the day of the decision
    groups: dict[Name, Selector] = Field(default_factory=dict)
    reference: Name | None = None
    unknown: Listed | None = None  # values that mean "not known"
    counterfactual: Name | None = None  # a column: the decision with this attribute flipped
    bisg: Bisg | None = None
    probabilities: dict[Name, Name] = Field(default_factory=dict, max_length=caps.INFERRED_GROUPS)
    estimator: Literal["weighted", "corrected"] = "weighted"

    @field_validator("groups", mode="before")
    @classmethod
    def _may_take_the_rest(cls, raw: Any) -> Any:
        if not isinstance(raw, dict):
            return raw
        return {name: [OTHERS] if own == "others" else own for name, own in raw.items()}

    @model_validator(mode="before")
    @classmethod
    def _may_be_empty(cls, raw: Any) -> Any:
        return {} if raw is None else raw

    @model_validator(mode="after")
    def _coherent(self) -> Self:
        if len(self.groups) == 1:
            raise KeyProblemError(("groups",), "has one group. Add one to compare it with.")
        check_disjoint(("groups",), self.groups)
        self._check_inference()
        if self.born and self.column:
            raise KeyProblemError((), "has both column and born. Keep only one of them.")
        if self.born and not self.banded:
            raise KeyProblemError(
                ("born",), 'needs groups of ages, as in {"62+": ">= 62", under 62: "< 62"}.'
            )
        if both := sorted(self.named & self.not_known):
            raise KeyProblemError(
                ("unknown",), f"has {listed(both)}, which is named as a group too. Keep one use."
            )
        if self.reference and self.reference_group is None:
            raise KeyProblemError(
                ("reference",),
                f"is {quoted(self.reference)}, but the groups are {listed(self.declared)}. "
                "Use one of those.",
            )
        return self

    def _check_inference(self) -> None:
        given = [key for key in ("bisg", "probabilities") if getattr(self, key)]
        if not given:
            if "estimator" in self.model_fields_set:
                raise KeyProblemError(("estimator",), "is for bisg or probabilities. Drop it.")
            return
        given += [k for k in ("column", "born", "counterfactual", "unknown") if getattr(self, k)]
        if len(given) > 1:
            raise KeyProblemError((), f"has {listed(given)}. Keep only one of them.")
        if len(self.categories) < 2 or list(self.probabilities.values()).count(THE_REST) > 1:
            raise KeyProblemError(
                ("probabilities",),
                f"needs a column for each of two or more groups. One may be {THE_REST} instead.",
            )
        names = {fold(category) for category in self.categories}
        for name, own in self.groups.items():
            if not isinstance(own, Values) or not {*names, OTHERS}.issuperset(own.members):
                raise KeyProblemError(
                    ("groups", name), f"must list some of {listed(self.categories)}."
                )
        pooled = {category for own in self.inferred_groups.values() for category in own}
        if left := [category for category in self.categories if category not in pooled]:
            raise KeyProblemError(
                ("groups",), f"leaves out {listed(left)}. Add a group such as rest: {THE_REST}."
            )

    @property
    def banded(self) -> bool:
        return any(not isinstance(own, Values) for own in self.groups.values())

    @property
    def not_known(self) -> set[str]:
        return set(self.unknown.members if self.unknown else ())

    @property
    def named(self) -> set[str]:
        """The values that the settings take for groups."""
        if self.reference and not self.groups:
            return {fold(self.reference)}
        return {value for own in self.groups.values() for value in getattr(own, "members", ())}

    @property
    def inferred(self) -> bool:
        return bool(self.bisg or self.probabilities)

    @property
    def inputs(self) -> dict[str, str]:
        """The columns that it is inferred from, by their keys."""
        given = {name: own for name, own in self.probabilities.items() if own != THE_REST}
        return self.bisg.columns if self.bisg else given

    @property
    def categories(self) -> tuple[str, ...]:
        """What an inferred facet has probabilities of."""
        return RACES if self.bisg else tuple(self.probabilities)

    @property
    def inferred_groups(self) -> dict[str, list[str]]:
        """Each group, with the categories that it pools."""
        listing = {
            m: name for name, own in self.groups.items() for m in getattr(own, "members", ())
        }
        groups: dict[str, list[str]] = {name: [] for name in self.groups}
        for category in self.categories:
            if name := listing.get(fold(category), listing.get(OTHERS)) if listing else category:
                groups.setdefault(name, []).append(category)
        return groups

    @property
    def declared(self) -> list[str]:
        """The groups that exist whether or not they have rows."""
        return list(self.inferred_groups if self.inferred else self.groups)

    @property
    def reference_group(self) -> str | None:
        """The configured reference, spelled as results spell it."""
        if self.reference is None:
            return None
        if not self.declared:
            return fold(self.reference)
        return next((name for name in self.declared if fold(name) == fold(self.reference)), None)
