"""The record of one input, whatever its kind, and the rules for its name and its patient."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import TypeVar

from dkrlvoc.datasets.labels import fold

USABLE = ("ok", "warning")


@dataclass(eq=False)
class Sample:
    """A file, run or row, usable or not. Each becomes a line of qc.tsv. A kind may add fields in a subclass."""

    name: str
    # The file or folder that it came from.
    source: str
    label: str = ""
    # Empty where nobody knows.
    patient: str = ""
    # The next finer unit than the patient, where there is one.
    slide: str = ""
    # From the user: "test", "train" or a fold's number.
    split: str = ""
    # Those that are missing are absent.
    covariates: dict[str, float | str] = field(default_factory=dict)
    status: str = "ok"
    # Each reason, with its details in words.
    findings: list[tuple[StrEnum, str]] = field(default_factory=list)
    # A model's level of false alarms may not hold for it.
    doubted: bool = False
    # What sheets have said of its label, patient and covariates, and where: so that they cannot disagree unnoticed.
    told: dict[str, tuple[float | str, str]] = field(default_factory=dict)

    @property
    def usable(self) -> bool:
        return self.status in USABLE

    @property
    def reason(self) -> str:
        return "; ".join(text for _, text in self.findings)

    def warn(self, reason: StrEnum, text: str = "") -> None:
        """Warnings add up."""
        if self.usable:
            self.status = "warning"
            self.findings.append((reason, text or reason.value))

    def doubt(self, reason: StrEnum, text: str = "") -> None:
        """A warning that a new case is unlike the training data. It keeps its score, which is not `calibrated`."""
        self.warn(reason, text)
        self.doubted = True

    def exclude(self, reason: StrEnum, text: str = "") -> "Sample":
        """It was meant to be used, and cannot be."""
        return self._leave_out("excluded", reason, text)

    def set_aside(self, reason: StrEnum, text: str = "") -> "Sample":
        """It is no part of this study."""
        return self._leave_out("unused", reason, text)

    def _leave_out(self, status: str, reason: StrEnum, text: str) -> "Sample":
        # The first cause is the one to mend.
        if self.usable:
            self.status, self.findings = status, [(reason, text or reason.value)]
        return self


S = TypeVar("S", bound=Sample)


def usable(samples: Iterable[S]) -> list[S]:
    return [sample for sample in samples if sample.usable]


def name_apart(samples: Sequence[Sample]) -> None:
    """Number the names that repeat. The plain name goes to the sample that is used."""
    taken = {sample.name for sample in samples}
    seen: Counter[str] = Counter()
    for sample in sorted(samples, key=lambda sample: (not sample.usable, sample.status == "unused")):
        name = sample.name
        seen[name] += 1
        if seen[name] > 1:
            while f"{name} ({seen[name]})" in taken:
                seen[name] += 1
            sample.name = f"{name} ({seen[name]})"


def patient_key(name: str) -> str:
    """What the spellings of one person share: P 01, p01 and sub-P01."""
    return fold(name).replace(" ", "").removeprefix("sub-").removesuffix(".")


def spell_patients(samples: Sequence[Sample], alias: Callable[[str], str] = str) -> None:
    """Give each patient their commonest spelling. `alias` knows of further ones, such as ADNI's."""
    spellings: dict[str, str] = {}
    typed = Counter(sample.patient for sample in samples if sample.patient)
    chosen = {name: spellings.setdefault(patient_key(alias(name)), name) for name, _ in typed.most_common()}
    for sample in samples:
        sample.patient = chosen.get(sample.patient, "")


def merge_patients(samples: Sequence[Sample], pairs: Iterable[tuple[Sample, Sample]]) -> None:
    """Make each copy and its original one patient, so that no split parts them."""
    merged: dict[str, str] = {}

    def root(sample: Sample) -> str:
        patient = sample.patient or sample.name
        while patient in merged:
            patient = merged[patient]
        return patient

    for copy, original in pairs:
        if root(copy) != root(original):
            merged[root(copy)] = root(original)
    for sample in samples:
        if (sample.patient or sample.name) in merged:
            sample.patient = root(sample)
