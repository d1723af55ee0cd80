# The paper's 17 public tables. They are downloaded on first use; to use your own copies, give `path` a folder.
# Results: benchmark-results/f1.tsv and benchmark-results/report.html.
datasets:
  arrhythmia: {kind: benchmark}
  biomed: {kind: benchmark}
  breast_cancer: {kind: benchmark}
  caesarian: {kind: benchmark}
  cancer: {kind: benchmark}
  cardiotocography: {kind: benchmark}
  colposcopy: {kind: benchmark}
  cryotherapy: {kind: benchmark}
  hepatitis: {kind: benchmark}
  spect: {kind: benchmark}
  survival: {kind: benchmark}
  glass: {kind: benchmark}
  ionosphere: {kind: benchmark}
  iris: {kind: benchmark}

  # The paper ran only the four kernel methods on the medium-sized sets.
  thyroid: {kind: benchmark, methods: &kernel_methods [ockelm, vockelm, mlockelm, dkrlvoc]}
  optdigits: {kind: benchmark, methods: *kernel_methods}
  # UCI has withdrawn this one, so `path` must name your copy. Remove the line if you have none.
  epileptic: {kind: benchmark, path: data/epileptic_seizure, methods: *kernel_methods}

  # Concordia digits has no public download. With a table of 256 pixel columns and `digit`, each digit is a task.
  # concordia: {kind: table, path: data/concordia.csv, label: digit, methods: *kernel_methods}

methods: all
protocols: [paper]
conventions: released
models: []
output: benchmark-results
