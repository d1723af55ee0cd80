# Submits each job to Slurm. Needs the plugin snakemake-executor-plugin-slurm, and a folder that the nodes share.
# The rules ask for their own threads, memory and time, and double the last two with each retry.
executor: slurm
jobs: 100
retries: 2
keep-going: true
rerun-incomplete: true
latency-wait: 60

# Most clusters want these:
# default-resources:
#   slurm_account: my_account
#   slurm_partition: my_partition
