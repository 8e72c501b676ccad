schema: replaybench/suite/v1
fixtures: [../fixtures/*]
models: [old]
trials: 10
candidates:
  old: {engine: command, command: [../agent.sh]}
  new: {engine: command, command: [../agent.sh, new]}
