# What runs when no dataset is named. The workflow writes these files itself; nothing is downloaded.
datasets:
  # Two real tables that ship with scikit-learn.
  breast_cancer:
    kind: table
    path: demo-results/data/breast_cancer/breast_cancer.csv
    label: label
    tasks: [{target: benign, outlier: malignant}]
    repeats: 1
    # A part of the paper's grid keeps the demo short.
    grid: &small_grid
      dkrlvoc: {C: [0.125, 1, 8], C_final: [0.125, 0.5, 2, 8], n_clusters: [1, 3]}
      vockelm: {n_clusters: [1, 3]}
  iris:
    kind: table
    path: demo-results/data/iris/iris.csv
    label: label
    tasks: [{target: versicolor}]
    repeats: 1
    grid: *small_grid

  # Two made-up cohorts in the real file formats. Their figures say nothing about real patients.
  synthetic_breakhis:
    kind: breakhis
    path: demo-results/data/synthetic_breakhis
    magnification: 400
    synthetic: true
    grid: *small_grid
  synthetic_freesurfer:
    kind: freesurfer
    path: demo-results/data/synthetic_freesurfer/subjects
    labels: demo-results/data/synthetic_freesurfer/diagnoses.csv
    synthetic: true
    repeats: 1
    grid: *small_grid
