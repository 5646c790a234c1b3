"""A model leaderboard with rank intervals, in which each benchmark is a judge."""

import pandas as pd
import permutant as pm

# Made-up models and scores. Dogwood was not run on the last benchmark.
scores = pd.DataFrame(
    [
        ("Aster", 70, 86.1, 74.0, 61.2, 90.3, 48.5, 77.0, 69.4, 83.1),
        ("Birch", 120, 85.4, 76.2, 63.0, 88.9, 47.1, 78.3, 68.8, 82.0),
        ("Cedar", 34, 81.0, 74.8, 55.4, 87.2, 41.0, 72.6, 66.1, 79.5),
        ("Dogwood", 27, 82.2, 69.5, 56.1, 85.0, 42.3, 70.9, 61.7, None),
        ("Elm", 8, 73.9, 61.0, 44.8, 85.6, 30.2, 64.4, 55.0, 71.2),
    ],
    columns=["model", "billions", "facts", "code", "maths", "reading", "science", "tools", "logic", "languages"],
)

# Naming the judges keeps a model's size from getting a vote.
post = pm.rank(scores, scores="high", judges="facts..languages", decide="shortlist:0.95")

print(post.to_frame().round(2).to_string(index=False))
print("Could be first:", ", ".join(post.decision.items))
