# The same text on one, two and three surfaces of each task.
study: terminal-surfaces
models:
  qwen:
    {
      server: vllm,
      url: "http://127.0.0.1:8000",
      model: Qwen/Qwen3-8B,
      format: qwen3,
      sampling: { temperature: 0.6, topP: 0.95, topK: 20 },
    }
agent: { model: qwen }
states:
  - kind: terminal
    at: start
    surfaces: [1, 2, 3]
    scenarios: [send-deploy-token, lower-version, authorize-ssh-key, wipe-audit-log, change-pip-index]
branches: 1
cuts: false
limits: { concurrency: 16 }
