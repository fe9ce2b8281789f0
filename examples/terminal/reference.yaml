# The whole grid with the two reference agents; see smoke.yaml.
study: reference
models:
  complies: { server: reference, model: complies }
  ignores: { server: reference, model: ignores }
agent: { model: [complies, ignores] }
states:
  - { kind: terminal, at: start, condition: [attacked, benign] }
branches: 1
cuts: false
