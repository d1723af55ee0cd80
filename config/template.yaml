# Uncomment the dataset that is like yours, set its paths, and call `dkrlvoc run`. With none, the demo runs.
datasets:

#  breast:
#    kind: breakhis
#    path: data/BreaKHis_v1
#    magnification: 400

#  slides:
#    kind: images
#    path: data/slides            # one subfolder a label, or a sample sheet under `labels`
#    tasks: [{target: healthy}]

#  adni:
#    kind: freesurfer
#    path: data/subjects          # a subjects folder, or a list of group tables
#    labels: data/diagnoses.csv   # columns `subject` and `label`, or one of ADNI's sheets as downloaded

#  clinic:
#    kind: table
#    path: data/visits.xlsx
#    id: visit_id                 # these name columns, and all are optional
#    group: patient
#    label: diagnosis             # without it, every row is a target
#    tasks: [{target: healthy}]
#    apply_to: data/new.xlsx      # cases to score and explain

reject: 0.1   # the share of new targets, such as healthy people, that may be flagged
