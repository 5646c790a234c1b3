"""A committee funds projects within a budget, under a loss of its own."""

from itertools import combinations

import permutant as pm

ballots = [
    ["Bridge", "Clinic", "Library", "Park", "Pool"],
    ["Clinic", "Bridge", "Library", "Pool", "Park"],
    ["Bridge", "Library", "Clinic", "Park", "Pool"],
    ["Library", "Clinic", ["Bridge", "Park"], "Pool"],
    ["Bridge", "Clinic", "Pool", "Library", "Park"],
    ["Clinic", "Library", "Bridge", "Park", "Pool"],
    ["Bridge", "Park", "Clinic", "Library", "Pool"],
]
costs = {"Bridge": 9, "Clinic": 6, "Library": 4, "Park": 3, "Pool": 5}
budget = 10
benefits = [10, 7, 5, 2, 1]  # of the project that is truly first, second, and so on


def compute_forgone_benefit(truth: tuple[str, ...], funded: tuple[str, ...]) -> float:
    """The benefit of the projects that are not funded."""
    return sum(benefit for project, benefit in zip(truth, benefits, strict=True) if project not in funded)


plans = [
    plan for size in (1, 2, 3) for plan in combinations(costs, size) if sum(map(costs.__getitem__, plan)) <= budget
]

post = pm.rank(ballots)
best = post.decide(loss=compute_forgone_benefit, among=plans)

print(f"The likeliest best project is the {post.decision.items[0]}, but it would take nearly the whole budget.")
print(
    f"Fund {' and '.join(best.choice)}: the expected loss is {best.expected_loss:.1f}, the least of {len(plans)} plans."
)
