# The set-up of Gautam et al. 2020, for those who hold the data. Set the paths, or remove a dataset you lack.
datasets:
  breakhis:
    kind: breakhis
    path: data/BreaKHis_v1
    magnification: 400
    # The paper does not say how it reached 768 values; these are the two readings.
    features: [wavelet, wavelet_thumbnail]
    # It used 208 of the 788 DC images, without saying which.
    max_per_label: {DC: 208}
    repeats: 20
  adni:
    kind: freesurfer
    path: data/adni/subjects
    labels: data/adni/diagnoses.csv
    features: [all, thickness, subcortical, white_matter]
    repeats: 20

methods: [ocsvm, svdd, ockelm, vockelm, mlockelm, dkrlvoc]
protocols: [paper]
conventions: released
models: []
output: paper-results
