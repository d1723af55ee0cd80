"""What the Snakemake workflow runs: its config, its plan and its stages."""
