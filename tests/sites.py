"""A made-up clinic whose measures depend on age, sex and site."""

import numpy as np
import pandas as pd
from made_up import FEATURES

SHIFTS = {"north": 0.0, "south": 3.0, "east": -2.0, "west": 6.0}
ADJUSTED = {"covariates": ["age", "sex", "site"], "group": None}


def people(n, seed=0, sites=("north", "south", "east"), ill=0, ages=(20, 80)):
    """The last `ill` of them are 4 SD low in the first three features."""
    rng = np.random.default_rng(seed)
    age, site, is_ill = rng.uniform(*ages, n).round(1), np.resize(sites, n), np.arange(n) >= n - ill
    values = rng.normal(size=(n, 6)) - ((age[:, None] - 20) / 30) ** 2 - 4 * np.outer(is_ill, [1, 1, 1, 0, 0, 0])
    values += np.outer([SHIFTS[name] for name in site], [1, -1, 1, -1, 1, -1])
    return pd.DataFrame(values, columns=FEATURES).assign(
        visit=[f"visit-{seed}-{row}" for row in range(n)],
        age=age,
        sex=rng.integers(1, 3, n),
        site=site,
        label=np.where(is_ill, "ill", "healthy"),
    )


def written(folder, table, name="cases.csv"):
    table.to_csv(folder / name, index=False)
    return folder / name
