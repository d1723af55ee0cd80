$schema: https://json-schema.org/draft/2020-12/schema
description: The config of dkrlvoc. config/README.md explains every key.

$defs:
  types:
    - &text {type: string, minLength: 1}
    - &texts {type: array, items: *text, uniqueItems: true}
    - &label {type: [string, integer]}
    - &labels {type: [string, integer, array], items: *label, minItems: 1}
    - &count {type: integer, minimum: 1}
    - &share {type: number, exclusiveMinimum: 0, exclusiveMaximum: 1}
    - &grid {type: object, additionalProperties: {type: array, minItems: 1}}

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
    protocols: {type: array, minItems: 1, uniqueItems: true, items: {enum: [paper, strict, new_site]}}
    conventions: {enum: [equations, released]}
    reject: *share
    max_excluded: {type: number, minimum: 0, if: {not: {type: integer}}, then: {maximum: 1}}
    test_size_sweep: {type: array, uniqueItems: true, items: *share}
    seed: {type: integer, minimum: 0, maximum: 4294967295}

  # The keys of every dataset. Those of each kind are the fields of its class, in datasets/<package>/kind.py.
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
    splits:
      type: [string, array, object]
      items: *text
      minItems: 1
      required: [test]
      additionalProperties: false
      properties: {train: *text, test: *text}
    max_per_label: {type: object, additionalProperties: *count}
    scale: {enum: [auto, zscore, none]}
    grid: {type: object, additionalProperties: *grid}
    synthetic: {type: boolean}

type: object
additionalProperties: false
properties:
  <<: *settings
  datasets: {type: object}
  output: *text
  show_participants: {type: boolean}
