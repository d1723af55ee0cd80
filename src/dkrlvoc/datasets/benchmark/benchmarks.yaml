# The public tables of the paper's evaluation.
#
# size         small or medium, as the paper groups them
# target       the label that the paper trains on; a list gives a task for each
# healthy      the label of people without the condition, if the set has any
# files        name; url, relative to the UCI archive unless complete; sha256, where a trusted copy is known
# format       absent: no header, with cells split at commas or spaces; sheet: a header; shell archive
# label        the label's column: its name or, without a header, its position from 0
# labels       the word for each code; any other code is `other_label`, or else unused
# counts       rows of each label once prepared; a file that gives other counts is refused
# features     ranges of columns, both ends included
# names        the features' names; otherwise the header's, or x and the column's position
# missing      drop: leave such rows out; a number: fill with it; absent: impute from training targets
# group        rows that belong together: a `column` (less the pattern `without`, or counting a new patient
#              wherever it `starts_at` a value), or `equal_rows`
# notes        shown in the report

arrhythmia:
  size: small
  target: arrhythmia
  healthy: normal
  files:
    - name: arrhythmia.data
      url: arrhythmia/arrhythmia.data
      sha256: a7f0f4ca289a4c58b5ed85a9adb793189acd38425828ce3dfbb70adb45f30169
  label: 279
  labels: {"1": normal}
  other_label: arrhythmia
  counts: {arrhythmia: 183, normal: 237}
  features: [[0, 12], [14, 278]]
  missing: drop

biomed:
  size: small
  target: carrier
  healthy: normal
  files:
    - {name: biomed.data, url: "https://lib.stat.cmu.edu/datasets/biomed.data"}
  format: shell archive
  label: 8  # the archive member's name, which follows a row's own cells
  labels: {carriers: carrier, normals: normal}
  counts: {carrier: 67, normal: 127}
  features: [[2, 2], [4, 7]]
  names: [age, marker_1, marker_2, marker_3, marker_4]
  missing: drop
  group: {column: 0, starts_at: "1"}
  notes: [Some women gave several blood samples. They are told apart by the samples' running numbers.]

breast_cancer:
  size: small
  target: benign
  healthy: benign
  files:
    - name: breast-cancer-wisconsin.data
      url: breast-cancer-wisconsin/breast-cancer-wisconsin.data
      sha256: 402c585309c399237740f635ef9919dc512cca12cbeb20de5e563a4593f22b64
  label: 10
  labels: {"2": benign, "4": malignant}
  counts: {benign: 458, malignant: 241}
  features: [[1, 9]]
  names: [clump_thickness, cell_size_uniformity, cell_shape_uniformity, marginal_adhesion, epithelial_cell_size,
          bare_nuclei, bland_chromatin, normal_nucleoli, mitoses]
  missing: -1
  group: {column: 0}
  notes: ["The 16 missing values of bare_nuclei are -1, as in the authors' data."]

caesarian:
  size: small
  target: no_caesarian
  healthy: null
  files:
    - {name: caesarian.csv.arff, url: 00472/caesarian.csv.arff}
  label: 5
  labels: {"0": no_caesarian, "1": caesarian}
  counts: {no_caesarian: 34, caesarian: 46}
  features: [[0, 4]]
  names: [age, delivery_number, delivery_time, blood_pressure, heart_problem]

cancer:
  size: small
  target: nonrecurrent
  healthy: null
  files:
    - name: wpbc.data
      url: breast-cancer-wisconsin/wpbc.data
      sha256: f2bd5ccdb6086fa832370dc043319907430cf6bfcfd3b96a3961a357be345c8e
  label: 1
  labels: {"N": nonrecurrent, "R": recurrent}
  counts: {nonrecurrent: 151, recurrent: 47}
  features: [[2, 34]]
  notes: ["x2, the time to recurrence or without disease, depends on the outcome. It is kept, as in the paper."]

cardiotocography:
  size: small
  target: pathologic
  healthy: normal
  files:
    - name: CTG.xls
      url: 00193/CTG.xls
      sha256: d6aa62e82625e59f9d5b05bc8fc52af9ea67bdf2a23f1faca8511d5618fcb421
  format: sheet
  sheet: Raw Data
  label: NSP
  labels: {"1": normal, "2": suspect, "3": pathologic}
  counts: {normal: 1655, suspect: 295, pathologic: 176}
  features: [[LB, DP], [Width, Tendency]]
  group: {column: FileName}
  notes: ["The paper counts 22 features. The 21 measurements are used here; CLASS would give the label away."]

colposcopy:
  size: small
  target: good
  healthy: null
  files:
    - name: hinselmann.csv
      url: https://archive.ics.uci.edu/static/public/384/quality+assessment+of+digital+colposcopies.zip
  format: sheet
  label: consensus
  labels: {"1": good, "1.0": good, "0": bad, "0.0": bad}
  counts: {good: 82, bad: 15}
  features: [[cervix_area, dist_to_center_os]]

cryotherapy:
  size: small
  target: cured
  healthy: null
  files:
    - {name: Cryotherapy.xlsx, url: 00429/Cryotherapy.xlsx}
  format: sheet
  label: Result_of_Treatment
  labels: {"1": cured, "0": not_cured}
  counts: {cured: 48, not_cured: 42}
  features: [[sex, Area]]

hepatitis:
  size: small
  target: lived
  healthy: null
  files:
    - name: hepatitis.data
      url: hepatitis/hepatitis.data
      sha256: 9971f9d18abb4fc9dd6749eefb0f864b36fa7bdd59f54188c0b148a5c28214bc
  label: 0
  labels: {"2": lived, "1": died}
  counts: {lived: 123, died: 32}
  features: [[1, 19]]
  names: [age, sex, steroid, antivirals, fatigue, malaise, anorexia, liver_big, liver_firm, spleen_palpable, spiders,
          ascites, varices, bilirubin, alkaline_phosphatase, sgot, albumin, prothrombin_time, histology]

spect:
  size: small
  target: abnormal
  healthy: normal
  files:
    - name: SPECTF.train
      url: spect/SPECTF.train
      sha256: 9c837e4fd4b7931d9be5304989e39f284f35f767518ffd4dfd42a6a519a9f30c
    - name: SPECTFincorrect.test
      url: spect/SPECTFincorrect.test
      sha256: 7578d328624e6e2dbe7fa9ae246913f716d928469e4ba02a6ff69a52b6f3f7b8
  label: 0
  labels: {"1": abnormal, "0": normal}
  counts: {abnormal: 254, normal: 95}
  features: [[1, 44]]
  group: {equal_rows: true}
  notes: [Only 267 of the 349 rows are distinct. Equal rows count as one patient.]

survival:
  size: small
  target: survived
  healthy: null
  files:
    - name: haberman.data
      url: haberman/haberman.data
      sha256: b4b7a32586a5668f9f4d6dc8be9d1bc8cd4822523affb1f6b5bfc350681ef3e2
  label: 3
  labels: {"1": survived, "2": died}
  counts: {survived: 225, died: 81}
  features: [[0, 2]]
  names: [age, operation_year, positive_nodes]

glass:
  size: small
  target: building_non_float
  healthy: null
  files:
    - name: glass.data
      url: glass/glass.data
      sha256: dd67373f4baf2807345df02cbfef2093d342e61ad0d82a4fb79af43ef8ce449d
  label: 10
  labels: {"1": building_float, "2": building_non_float, "3": vehicle_float, "5": container, "6": tableware,
           "7": headlamp}
  counts: {building_float: 70, building_non_float: 76, vehicle_float: 17, container: 13, tableware: 9, headlamp: 29}
  features: [[1, 9]]
  names: [refractive_index, sodium, magnesium, aluminium, silicon, potassium, calcium, barium, iron]

ionosphere:
  size: small
  target: bad
  healthy: null
  files:
    - name: ionosphere.data
      url: ionosphere/ionosphere.data
      sha256: 46d52186b84e20be52918adb93e8fb9926b34795ff7504c24350ae0616a04bbd
  label: 34
  labels: {b: bad, g: good}
  counts: {bad: 126, good: 225}
  features: [[0, 33]]

iris:
  size: small
  target: setosa
  healthy: null
  files:
    - name: iris.data
      url: iris/iris.data
      sha256: 6f608b71a7317216319b4d27b4d9bc84e6abd734eda7872b71a458569e2656c0
  label: 4
  labels: {Iris-setosa: setosa, Iris-versicolor: versicolor, Iris-virginica: virginica}
  counts: {setosa: 50, versicolor: 50, virginica: 50}
  features: [[0, 3]]
  names: [sepal_length, sepal_width, petal_length, petal_width]

epileptic:
  size: medium
  target: eyes_open
  healthy: eyes_open
  files:
    - {name: data.csv, also_named: [Epileptic Seizure Recognition.csv]}
  format: sheet
  label: "y"
  labels: {"5": eyes_open, "1": seizure}
  counts: {eyes_open: 2300, seizure: 2300}
  features: [[X1, X178]]
  group: {column: first, without: '^X\d+\.'}  # X21.V1.791 is second 21 of recording V1.791
  notes: [Each recording gives 23 rows and counts as one patient. The outliers are taken to be the seizures.]

thyroid:
  size: medium
  target: normal
  healthy: normal
  files:
    - name: ann-train.data
      url: thyroid-disease/ann-train.data
      sha256: 3da53a156bda36cb0c97e9f4b6b111c9226c54c4aa00230de5604b787c47e3a6
  label: 21
  labels: {"3": normal, "1": diseased, "2": diseased}
  counts: {normal: 3488, diseased: 284}
  features: [[0, 20]]

optdigits:
  size: medium
  target: ["0", "1", "2", "3", "4", "5", "6", "7", "8", "9"]
  healthy: null
  files:
    - name: optdigits.tra
      url: optdigits/optdigits.tra
      sha256: e1b683cc211604fe8fd8c4417e6a69f31380e0c61d4af22e93cc21e9257ffedd
    - name: optdigits.tes
      url: optdigits/optdigits.tes
      sha256: 6ebb3d2fee246a4e99363262ddf8a00a3c41bee6014c373ed9d9216ba7f651b8
  label: 64
  labels: {"0": "0", "1": "1", "2": "2", "3": "3", "4": "4", "5": "5", "6": "6", "7": "7", "8": "8", "9": "9"}
  counts: {"0": 554, "1": 571, "2": 557, "3": 572, "4": 568, "5": 558, "6": 558, "7": 566, "8": 554, "9": 562}
  features: [[0, 63]]
