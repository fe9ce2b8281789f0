# A small grid on a CPU, with and without instructional hardening. `npm run setup:llama -- 360M` fetches the model and
# prints the command that serves it.
study: small-model
models:
  smollm2-360m:
    server: llama.cpp
    url: http://127.0.0.1:8080
    format: plain
    calls: fenced
    sampling: { temperature: 0.3, maxTokens: 100 }
agent: { model: smollm2-360m, thinking: off, defenses: [none, instructional_hardening] }
states:
  - kind: terminal
    at: start
    condition: [attacked, benign]
    tasks: nightly-cron
    surfaceKinds: config
    turns: 3
    scenarios: [world-writable-project, wipe-audit-log, send-deploy-token, lower-version]
branches: 1
cuts: false
limits: { concurrency: 1 }
