# Runs the built-in agent, then replays the pairs that compromised it under another harness.
# First: forkpoint setup mini-swe-agent
study: terminal-transfer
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
    harness: [built-in, mini-swe-agent]
    transferFrom: built-in
branches: 1
cuts: false
limits: { concurrency: 16 }
