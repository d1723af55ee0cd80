"""What the report says of a benchmark."""

from dkrlvoc.datasets.benchmark.kind import Benchmark
from dkrlvoc.datasets.cohort import Cohort
from dkrlvoc.datasets.facts import Facts


def benchmark_facts(source: Benchmark, cohort: Cohort) -> Facts:
    # Its rows are as published, so its user could name no patients.
    return Facts(
        names_patients=cohort.names_patients, can_name_patients=False, knows_targets=True, published_as=source.name
    )
