# What Gautam et al. 2020 report, under our names.
#
# f1       for each table: its methods, then rows of dataset, task, feature set and each method's test F1 in percent.
#          .nan is printed as NaN in the paper, whose averages count it as zero.
# images   Table 19: the BreakHis images of each label, at 400X

f1:
  4:
    methods: [ocrf, naive_parzen, kmeans, nn, knn, autoencoder, pca, mst, kcenters, mpm, lpdd, ocsvm, svdd, ockelm, vockelm, mlockelm, dkrlvoc]
    rows:
      - [arrhythmia, arrhythmia_vs_rest, all, 60.67, 60.67, 60.67, 58.98, 60.67, 58.50, 57.44, 60.67, 59.73, .nan, .nan, 57.04, 56.12, 59.46, 58.95, 60.67, 60.67]
      - [biomed, carrier_vs_rest, all, 51.16, 45.53, 50.00, 48.82, 50.00, 38.26, 48.54, 50.00, 44.04, .nan, .nan, 47.79, 48.21, 47.37, 53.06, 47.71, 53.45]
      - [breast_cancer, benign_vs_rest, all, 79.24, 90.95, 94.98, 92.99, 95.69, 95.48, 93.51, 95.69, 95.28, 92.41, 92.77, 93.85, 93.74, 95.28, 76.68, 95.26, 95.96]
      - [caesarian, no_caesarian_vs_rest, all, 59.65, 59.46, 53.66, 51.16, 51.16, 53.66, 60.38, 51.16, 50.00, 51.61, 54.55, 62.86, 55.17, 53.66, 61.11, 59.65, 62.96]
      - [cancer, nonrecurrent_vs_rest, all, 82.42, 73.83, 86.39, 82.58, 86.39, 79.49, 79.75, 86.39, 84.34, .nan, .nan, 84.66, 83.02, 84.02, 86.05, 84.02, 86.71]
      - [cardiotocography, pathologic_vs_rest, all, 15.29, 39.07, 25.81, 39.39, 34.08, 55.51, 35.58, 34.08, 26.76, 2.25, 2.25, 17.17, 19.15, 63.76, 63.45, 69.79, 70.53]
      - [colposcopy, good_vs_rest, all, 87.06, 81.08, 89.66, 89.66, 90.91, 88.37, 86.75, 90.91, 89.66, .nan, .nan, 86.75, 82.05, 90.48, 85.00, 89.66, 92.13]
      - [cryotherapy, cured_vs_rest, all, 69.57, 77.55, 69.39, 73.68, 71.64, 71.11, 77.78, 80.00, 74.07, .nan, .nan, 75.47, 75.47, 77.78, 75.56, 78.43, 80.00]
      - [hepatitis, lived_vs_rest, all, 88.41, 86.18, 88.41, 88.41, 88.41, 88.89, 88.89, 88.41, 88.41, .nan, .nan, 84.85, 86.57, 88.89, 88.89, 87.22, 89.39]
      - [spect, abnormal_vs_rest, all, 84.39, 79.58, 84.39, 79.17, 84.39, 84.39, 80.41, 84.39, 84.00, 21.13, 21.13, 81.45, 77.27, 83.61, 84.00, 84.00, 84.39]
      - [survival, survived_vs_rest, all, 85.17, 83.33, 84.94, 83.74, 83.87, 83.79, 83.27, 82.95, 81.36, 76.42, 68.82, 79.01, 80.17, 83.72, 81.57, 84.25, 85.49]
      - [glass, building_non_float_vs_rest, all, 52.41, 51.49, 53.10, 55.36, 52.34, 58.41, 55.93, 52.34, 55.10, 61.22, 54.72, 58.59, 59.18, 56.25, 58.33, 54.55, 62.50]
      - [ionosphere, bad_vs_rest, all, 56.11, 62.34, 51.69, 51.69, 52.32, 52.94, 41.62, 52.32, 52.32, 33.16, 48.70, 46.70, 42.53, 52.94, 53.45, 60.42, 66.29]
      - [iris, setosa_vs_rest, all, 50.00, 78.05, 93.62, 91.30, 95.83, 93.62, 80.95, 97.96, 88.89, 88.89, 88.89, 68.42, 64.86, 83.72, 93.62, 100.00, 100.00]
  11:
    methods: [ockelm, vockelm, mlockelm, dkrlvoc]
    rows:
      - [thyroid, normal_vs_rest, all, 96.74, 95.86, 96.64, 96.35]
      - [epileptic, eyes_open_vs_rest, all, 99.17, 94.68, 99.30, 99.48]
  13:
    methods: [ockelm, vockelm, mlockelm, dkrlvoc]
    rows:
      - [optdigits, 0_vs_rest, all, 98.19, 97.60, 98.73, 98.56]
      - [optdigits, 1_vs_rest, all, 75.04, 68.45, 94.27, 95.90]
      - [optdigits, 2_vs_rest, all, 86.30, 79.06, 96.38, 95.51]
      - [optdigits, 3_vs_rest, all, 80.45, 78.26, 91.16, 91.31]
      - [optdigits, 4_vs_rest, all, 83.67, 82.55, 88.12, 89.82]
      - [optdigits, 5_vs_rest, all, 90.81, 85.86, 90.09, 92.39]
      - [optdigits, 6_vs_rest, all, 96.96, 98.00, 97.15, 97.67]
      - [optdigits, 7_vs_rest, all, 91.16, 89.52, 93.59, 93.61]
      - [optdigits, 8_vs_rest, all, 69.43, 64.67, 73.00, 76.74]
      - [optdigits, 9_vs_rest, all, 73.50, 78.06, 74.86, 83.03]
  15:
    methods: [ockelm, vockelm, mlockelm, dkrlvoc]
    rows:
      - [concordia, 0_vs_rest, all, 58.40, 60.05, 86.12, 86.12]
      - [concordia, 1_vs_rest, all, 69.90, 69.71, 93.70, 93.70]
      - [concordia, 2_vs_rest, all, 29.26, 27.20, 45.45, 46.88]
      - [concordia, 3_vs_rest, all, 50.56, 34.17, 66.32, 66.18]
      - [concordia, 4_vs_rest, all, 37.99, 38.90, 48.71, 47.76]
      - [concordia, 5_vs_rest, all, 52.01, 53.60, 73.77, 75.76]
      - [concordia, 6_vs_rest, all, 47.73, 46.84, 71.65, 71.83]
      - [concordia, 7_vs_rest, all, 62.85, 65.53, 62.66, 62.64]
      - [concordia, 8_vs_rest, all, 33.89, 34.92, 40.00, 38.89]
      - [concordia, 9_vs_rest, all, 52.42, 56.30, 51.69, 57.49]
  18:
    methods: [ocsvm, svdd, ockelm, vockelm, mlockelm, dkrlvoc]
    rows:
      - [adni, CN_vs_AD, all, 70.59, 62.50, 80.00, 76.19, 80.00, 81.82]
      - [adni, CN_vs_AD, thickness, 81.82, 77.78, 81.82, 81.82, 86.96, 86.96]
      - [adni, CN_vs_AD, subcortical, 74.07, 69.57, 69.23, 69.23, 69.23, 75.00]
      - [adni, CN_vs_AD, white_matter, 66.67, 66.67, 66.67, 66.67, 76.92, 76.92]
      - [adni, AD_vs_CN, all, 53.85, 58.33, 66.67, 62.07, 62.07, 64.00]
      - [adni, AD_vs_CN, thickness, 64.29, 61.54, 68.97, 66.67, 66.67, 68.97]
      - [adni, AD_vs_CN, subcortical, 80.00, 75.00, 66.67, 75.00, 64.29, 76.92]
      - [adni, AD_vs_CN, white_matter, 40.00, 43.48, 66.67, 66.67, 66.67, 66.67]
  21:
    methods: [ocsvm, svdd, ockelm, vockelm, mlockelm, dkrlvoc]
    rows:
      - [breakhis, AN_vs_DC, wavelet, 79.07, 71.43, 76.60, 75.00, 79.17, 79.17]
      - [breakhis, AN_vs_LC, wavelet, 58.06, 49.12, 63.64, 63.64, 61.76, 60.61]
      - [breakhis, AN_vs_MC, wavelet, 64.41, 50.98, 61.76, 57.58, 60.61, 63.64]
      - [breakhis, AN_vs_PC, wavelet, 72.73, 66.67, 76.60, 76.60, 74.51, 76.92]
      - [breakhis, FA_vs_DC, wavelet, 67.20, 66.12, 69.70, 81.82, 71.21, 72.00]
      - [breakhis, FA_vs_LC, wavelet, 74.58, 72.07, 76.67, 76.67, 75.63, 78.33]
      - [breakhis, FA_vs_MC, wavelet, 71.19, 67.86, 72.00, 72.44, 73.60, 73.60]
      - [breakhis, FA_vs_PC, wavelet, 75.68, 72.90, 76.67, 77.05, 77.69, 81.03]
      - [breakhis, PT_vs_DC, wavelet, 59.70, 65.57, 64.52, 73.08, 66.67, 76.00]
      - [breakhis, PT_vs_LC, wavelet, 57.58, 56.25, 63.89, 61.11, 61.97, 66.67]
      - [breakhis, PT_vs_MC, wavelet, 52.94, 49.23, 60.53, 60.53, 61.97, 58.82]
      - [breakhis, PT_vs_PC, wavelet, 66.67, 61.82, 66.67, 66.67, 70.00, 66.67]
      - [breakhis, TA_vs_DC, wavelet, 52.87, 54.76, 55.56, 55.32, 55.56, 63.49]
      - [breakhis, TA_vs_LC, wavelet, 53.52, 52.17, 60.53, 65.82, 60.53, 65.82]
      - [breakhis, TA_vs_MC, wavelet, 51.85, 51.85, 60.47, 60.47, 65.82, 67.53]
      - [breakhis, TA_vs_PC, wavelet, 59.46, 62.86, 59.74, 63.49, 54.79, 60.27]

images: {AN: 106, FA: 237, PT: 115, TA: 130, DC: 208, LC: 137, MC: 169, PC: 138}
