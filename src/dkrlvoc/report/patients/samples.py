"""A patient's samples, from the most to the least unusual."""

from PIL import Image

from dkrlvoc.report.blocks import Block, Figure, Heading, Table
from dkrlvoc.report.drawing.shapes import captioned
from dkrlvoc.report.patients.batch import Batch, Case, Patient
from dkrlvoc.report.patients.call import call_word, capitalised, furthest, p_text
from dkrlvoc.report.patients.heat_map import heat_map

# Of more samples than these together, those in the middle of the order are left out.
MOST_UNUSUAL, MOST_TYPICAL = 30, 5
WIDTH = 198


def _ends(cases: list[Case]) -> tuple[list[tuple[int, Case]], str]:
    """The cases to show, each with its place in the order, and a sentence on the others."""
    ranked, n_hidden = list(enumerate(cases, 1)), len(cases) - MOST_UNUSUAL - MOST_TYPICAL
    if n_hidden <= 0:
        return ranked, ""
    return ranked[:MOST_UNUSUAL] + ranked[-MOST_TYPICAL:], f" The {n_hidden} between are in the table of scores."


def pictures(batch: Batch, patient: Patient) -> list[Block]:
    """Empty if the kind has no pictures of cases."""
    ranked, others = _ends(patient.cases)
    panels = [
        captioned(
            Image.fromarray(picture),
            [f"{rank}. {call_word(case['flagged'])}, p = {p_text(case['p_value'])}", case["sample"]],
            WIDTH,
        )
        for rank, case in ranked
        if case["sample"] not in batch.tiles and (picture := batch.kind.case_picture(case["source"])) is not None
    ]
    blocks = [block for case in patient.cases if case["sample"] in batch.tiles for block in heat_map(batch, case)]
    if len(panels) > 1:
        blocks.append(Heading(f"{capitalised(batch.kind.unit)}s, from the most to the least unusual"))
    if panels:
        caption = f"A lower p is more unusual. Staining, focus or a fold can cause that, as well as disease.{others}"
        blocks.append(Figure(caption, panels))
    return blocks


def sample_table(batch: Batch, patient: Patient) -> list[Block]:
    if patient.has_visits or len(patient.cases) == 1:
        return []
    ranked, others = _ends(patient.cases)
    rows = [
        [case["sample"], call_word(case["flagged"]), furthest(batch, case), p_text(case["p_value"])]
        for _, case in ranked
    ]
    columns = [capitalised(batch.kind.unit), "Call", "Furthest from expected", "p"]
    return [Heading(f"Each {batch.kind.unit}"), Table(f"From the most to the least unusual.{others}", columns, rows, 3)]
