# The demo. Its sessions are scripted, not recorded from a model, and it needs
# no key, no network and only sh. It names no model, so a run redoes the
# recordings. Try --model mutant to see a red one.
schema: replaybench/suite/v1
fixtures: [../fixtures/demo/*]
