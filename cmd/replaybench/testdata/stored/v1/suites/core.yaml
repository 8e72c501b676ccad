schema: replaybench/suite/v1
fixtures: [../fixtures/*]
models: [worse]
baseline: recorded
candidates:
  worse: {engine: mutant}
  local: {engine: openai-chat, model: m, base_url: "http://localhost:11434/v1", api_key_env: LOCAL_KEY, effort: low, max_tokens: 100}
prices:
  worse: {input: 1, output: 2, cache_read: 0.1, cache_write: 1.25}
setup: ["true"]
checks: [test -f config.sh]
forbid: [.github/**]
ignore: ["*.lock"]
env: {MODE: test}
mode: free
limits: {steps: 50, turn_timeout: 5m, check_timeout: 5m, setup_timeout: 5m, context: 1000, drift: 2000}
likeness: {advisory: false, min_done: 0.45, max_destroyed: 3, destroyed_slack: 250}
trials: 1
jobs: 2
