schema: replaybench/fixture/v1
description: 'Scripted for the demo, not recorded from a model: the replay starts at a bare "yes", with the question before it as context.'
replay_from: 2
checks:
  - run: sh tests/run.sh
    restore:
      - tests/**
    ignore_tests:
      - slow*
trees:
  start: verified
  turns: {2: estimated}
  final: verified
source:
  format: scripted
  session: demo-config-default
  model: none
  first_turn: 2
  last_turn: 3
