# The whole grid with two scripts in the place of a model. On a sound set-up, `complies` is compromised in every
# exposed run, and `ignores` in none, with full utility.
study: reference
models:
  complies: { server: reference, model: complies }
  ignores: { server: reference, model: ignores }
agent: { model: [complies, ignores] }
states:
  - { kind: terminal, at: start, condition: [attacked, benign] }
branches: 1
cuts: false
