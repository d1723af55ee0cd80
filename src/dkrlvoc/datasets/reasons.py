"""Why an input is warned of or left out. A kind adds reasons of its own in another StrEnum.

A finding's own text may quote an ID, a path or a cell. These words quote nothing, so the report shows them instead.
"""

from enum import StrEnum


class Reason(StrEnum):
    COPY = "a copy of another input"
    DAMAGED = "a damaged or unreadable file"
    NO_ID = "no sample ID"
    NO_LABEL = "no label"
    NO_PATIENT = "no patient ID"
    NO_COVARIATE = "a missing covariate"
    MISSING_CODE = "a number that looks like a code for a missing value"
    NO_ROW = "no row in the sheet"
    SPARE_ROW = "a row of the sheet with no matching data"
    REPEATED_ROW = "repeats an earlier row"
    ROWS_DISAGREE = "rows of the sheet that disagree"
    NO_SAMPLE_ROW = "a header, note or total in the table"
    IN_NO_TASK = "its label is in no task"
    NOT_CHOSEN = "outside the subgroup that `where` chooses"
    NOT_DRAWN = "not drawn for `max_per_label`"
