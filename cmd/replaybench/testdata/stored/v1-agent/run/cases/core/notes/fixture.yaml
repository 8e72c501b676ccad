schema: replaybench/fixture/v1
checks:
  - run: grep -q notes notes.txt
trees:
  start: verified
  final: verified
