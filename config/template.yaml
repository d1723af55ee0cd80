# Uncomment the dataset that is like yours, set its paths, and call `dkrlvoc run`. With none, the demo runs.
datasets:

#  breast:
#    kind: breakhis
#    path: data/BreaKHis_v1
#    magnification: 400

#  biopsies:
#    kind: images
#    path: data/biopsies          # with a subfolder for each label
#    labels: data/biopsies.csv    # optional: columns `file`, `label` and `patient`
#    tasks: [{target: healthy}]   # learn this label, and flag the others

#  adni:
#    kind: freesurfer
#    path: data/subjects          # a subjects folder, or a list of group tables
#    labels: data/diagnoses.csv   # columns `subject`, `label`, `age` and `sex`, or one of ADNI's sheets as downloaded

#  clinic:
#    kind: table
#    path: data/visits.xlsx
#    id: visit_id                 # optional: the column that names each row
#    group: patient               # optional: the column that says whose row it is
#    label: diagnosis             # optional: without it, every row is learnt as normal
#    tasks: [{target: healthy}]
#    apply_to: data/new.xlsx      # cases to score and explain

reject: 0.1   # the share of false alarms that you accept: here, one healthy person in ten
