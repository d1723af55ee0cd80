# The defaults, into which --configfile is merged. config/README.md explains every key.

# With no dataset named, the demo in config/demo.yaml runs, in demo-results/.
datasets: {}

# Left empty: ocsvm, svdd, ockelm, vockelm, mlockelm, dkrlvoc, ensemble and guided, and deviation for FreeSurfer data.
methods:
models: [dkrlvoc, ensemble, guided]
protocols: [paper, strict]
conventions: equations
reject: 0.1
max_excluded: 0.2
test_size_sweep: []
show_participants: false
output: results
seed: 0
