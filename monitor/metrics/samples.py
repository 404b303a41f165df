"""What a sample shows."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from monitor.config.choice import codes_from_features
from monitor.core.cube import NEIGHBOURS, Sums
from monitor.core.results import Pairings, Pairs
from monitor.core.sample import Sample
from monitor.metrics.compare import reference_of
from monitor.metrics.features import rank_divergences
from monitor.metrics.fliptest import embed, flip_sums
from monitor.metrics.pairing import Matchable, pair_groups
from monitor.sources.plan import Plan


@dataclass
class FromSample:
    pairings: Pairings = field(default_factory=dict)
    sums: Sums = field(default_factory=dict)  # FlipTest's, which join the cube so that they pool


def analyse_sample(plan: Plan, rows: Sample, references: Mapping[str, str]) -> FromSample:
    monitor, found = plan.monitor, FromSample()
    wanted = codes_from_features(monitor) if rows.features and len(rows.block) else set()
    points = embed(rows.features, len(rows.block)) if wanted & {"FT", "FT1"} else None
    numbers = {name: feature.numbers for name, feature in rows.features.items()}
    for name, parts in monitor.all_facets.items():
        members = rows.members(parts)
        if (reference := members.pop(reference_of(parts, references) or "", None)) is None:
            continue
        paired = {group: Pairs(unmatched=len(own)) for group, own in members.items()}
        if monitor.decision.type == "binary":
            sample = Matchable(rows.decisions[""].astype(bool), rows.block, numbers)
            paired = pair_groups(sample, members, reference)
        for group, own in members.items():
            ranked = rank_divergences(rows.features, own, reference) if "FEATURES" in wanted else []
            found.pairings[name, group] = replace(paired[group], divergences=ranked)
            if points is not None:
                by_vote = monitor.decision.type != "number"
                sums = flip_sums(points, rows.decisions, own, reference, by_vote=by_vote)
                found.sums |= {(name, group, NEIGHBOURS + label): s for label, s in sums.items()}
    return found
