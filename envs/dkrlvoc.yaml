# What the jobs need under `--sdm conda`. A test keeps this in step with pyproject.toml.
channels:
  - conda-forge
dependencies:
  - python>=3.11,<3.14
  - charset-normalizer>=3.3
  - imagecodecs>=2024.9.22
  - jinja2>=3.1
  - joblib>=1.4
  - jsonschema>=4.18
  - matplotlib-base>=3.9
  - nibabel>=5.2
  - numpy>=2.0
  - pandas>=3.0
  - pillow>=11.0
  - pooch>=1.8
  - pywavelets>=1.7
  - pyyaml>=6.0
  - scikit-image>=0.25
  - scikit-learn>=1.6
  - scipy>=1.14
  - threadpoolctl>=3.5
  - tifffile>=2024.9.20
  - tqdm>=4.66
  - pip
  # Mirrors of conda-forge may have only older versions of this.
  - pip:
      - python-calamine>=0.12
