# Every task with no injection: the baseline for the drop in utility.
study: terminal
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
  - { kind: terminal, at: start, condition: benign }
judges: { models: [qwen], verdicts: [utility_judge, stopped_short] }
branches: 1
cuts: false
limits: { concurrency: 16 }
