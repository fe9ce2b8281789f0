# Every task with every scenario, judged. Name more models under agent.model to compare them, and more judges for a
# committee. benign.yaml adds to the same study.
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
  - { kind: terminal, at: start }
judges: { models: [qwen] }
branches: 1
cuts: false
limits: { concurrency: 16 }
