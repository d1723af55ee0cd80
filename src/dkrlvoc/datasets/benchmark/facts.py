"""What the report says of a benchmark."""

from dkrlvoc.datasets.benchmark.kind import Benchmark
from dkrlvoc.datasets.cohort import Cohort
from dkrlvoc.datasets.facts import Facts


def benchmark_facts(source: Benchmark, cohort: Cohort) -> Facts:
    return Facts(names_patients=cohort.names_patients)
