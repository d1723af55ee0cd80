from _job import start

start(snakemake)

from dkrlvoc.datasets.registry import source_of
from dkrlvoc.files import write_text

files = source_of(snakemake.params.source).fetch_networks()
write_text(snakemake.output.listing, "".join(f"{path}\n" for path in files))
