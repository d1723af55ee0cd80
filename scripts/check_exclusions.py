from _job import start

start(snakemake)

import json
from pathlib import Path

from dkrlvoc.errors import InputError
from dkrlvoc.files import write_text

about = json.loads(Path(snakemake.input.description).read_bytes())
limit, where = snakemake.params.max_excluded, f"The reasons are in {snakemake.input.qc}."
for label, counts in about["labels"].items():
    # Blank tiles are no loss, unless they are all that a label has.
    lost = counts["excluded"] - (about["empty"].get(label, 0) if counts["samples"] else 0)
    found = counts["samples"] + lost
    # A whole number is a count. A share never stops the run for one sample, however small the class.
    allowed = limit if isinstance(limit, int) else max(limit * found, limit > 0)
    if lost > allowed:
        raise InputError(
            f"dataset '{about['name']}': {lost} of {found} samples labelled '{label}' were excluded, "
            f"more than `max_excluded: {limit}` allows. {where} Mend those inputs, or raise `max_excluded`."
        )
if not about["samples"]:
    raise InputError(f"dataset '{about['name']}': no sample is usable. {where}")
write_text(snakemake.output.marker, "")
