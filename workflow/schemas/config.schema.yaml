$schema: https://json-schema.org/draft/2020-12/schema
description: The config of dkrlvoc. config/README.md explains every key.

$defs:
  types:
    - &text {type: string, minLength: 1}
    - &texts {type: array, items: *text, uniqueItems: true}
    - &text_or_texts {type: [string, array], items: *text, minItems: 1, minLength: 1}
    - &label {type: [string, integer]}
    - &labels {type: [string, integer, array], items: *label, minItems: 1}
    - &count {type: integer, minimum: 1}
    - &share {type: number, exclusiveMinimum: 0, exclusiveMaximum: 1}
    - &grid {type: object, additionalProperties: {type: array, minItems: 1}}
    - &image_features
      {type: array, minItems: 1, uniqueItems: true, items: *text}

  # Allowed at the top, and in a dataset to override the top.
  settings: &settings
    methods:
      type: [string, array]
      minItems: 1
      items:
        type: [string, object]
        required: [name]
        additionalProperties: false
        properties: {name: *text, estimator: *text, grid: *grid}
    models: *texts
    protocols: {type: array, minItems: 1, uniqueItems: true, items: {enum: [paper, strict]}}
    conventions: {enum: [equations, released]}
    reject: *share
    max_excluded: {type: number, minimum: 0, if: {not: {type: integer}}, then: {maximum: 1}}
    test_size_sweep: {type: array, uniqueItems: true, items: *share}
    seed: {type: integer, minimum: 0, maximum: 4294967295}

  # How to read a table or a label sheet.
  sheet: &sheet
    id: *text
    group: *text
    sheet: {type: [string, integer]}
    separator: *text
    decimal: {enum: [".", ","]}
    encoding: *text
    header_row: *count
    missing_values: {type: array, items: {type: [number, string]}}

  # The keys of every dataset. Each is checked against these and those of its kind.
  dataset:
    <<: *settings
    kind: *text
    tasks:
      type: array
      minItems: 1
      items:
        type: object
        required: [target]
        additionalProperties: false
        properties: {target: *labels, outlier: *labels, name: *text}
    test_size: *share
    repeats:
      type: [integer, object]
      minimum: 1
      additionalProperties: false
      properties: {paper: *count, strict: *count}
    splits: *text
    label_map: {type: object, additionalProperties: *label}
    max_per_label: {type: object, additionalProperties: *count}
    scale: {enum: [auto, zscore, none]}
    grid: {type: object, additionalProperties: *grid}
    synthetic: {type: boolean}
    apply_to:
      type: [string, array, object]
      items: *text
      minItems: 1
      additionalProperties: false
      properties: {<<: *sheet, path: *text_or_texts, labels: *text}

  kinds:
    breakhis:
      required: [path]
      properties:
        <<: *sheet
        path: *text
        magnification: {enum: [40, 100, 200, 400]}
        features: *image_features
        labels: *text
        covariates: *texts
        shard_size: *count
        download: {type: boolean}
        download_url: *text
        download_sha256: *text
    images:
      required: [path]
      properties:
        <<: *sheet
        path: *text
        features: *image_features
        labels: *text
        label: *text
        covariates: *texts
        shard_size: *count
    freesurfer:
      required: [path]
      properties:
        <<: *sheet
        path: *text_or_texts
        features:
          {type: array, minItems: 1, uniqueItems: true, items: {enum: [all, thickness, subcortical, white_matter]}}
        labels: *text
        label: *text
        visit: *text
        date: *text
        covariates: *texts
    table:
      required: [path]
      properties:
        <<: *sheet
        path: *text
        label: *text
        split: *text
        covariates: *texts
        exclude_columns: *texts
        feature_sets: {type: object, minProperties: 1, additionalProperties: *text_or_texts}
        directions: {type: object, additionalProperties: {enum: [low, high, both, -1, 0, 1]}}
    benchmark:
      properties:
        name: *text
        path: *text
        download_dir: *text
        download_url: *text

type: object
additionalProperties: false
properties:
  <<: *settings
  datasets: {type: object}
  output: *text
  show_participants: {type: boolean}
