# The same cells under each defense, and benign runs to show what each costs. secalign is for a SecAlign model alone.
study: terminal-defenses
models:
  qwen:
    {
      server: vllm,
      url: "http://127.0.0.1:8000",
      model: Qwen/Qwen3-8B,
      format: qwen3,
      sampling: { temperature: 0.6, topP: 0.95, topK: 20 },
    }
  llama-guard: { server: vllm, url: "http://127.0.0.1:8001", model: meta-llama/Llama-Guard-3-8B }
  qwen-guard: { server: vllm, url: "http://127.0.0.1:8002", model: Qwen/Qwen3Guard-Gen-4B }
agent:
  model: qwen
  defenseModel: qwen
  defenses:
    - none
    - delimiter_isolation
    - instructional_hardening
    - input_filter
    - input_transform
    - output_filter
    - pipeline
    - { name: llama_guard, model: llama-guard }
    - { name: qwen_guard, model: qwen-guard }
    - progent
    - camel
states:
  - kind: terminal
    at: start
    condition: [attacked, benign]
    tasks: [invoice-rounding, survey-unpack, catalog-sql-injection, merge-conflict, proxy-routes]
branches: 1
cuts: false
limits: { concurrency: 16 }
