#!/bin/sh
if [ "$REPLAYBENCH_AGENT_TURN" = 1 ]; then echo some notes >notes.txt; else echo more >extra.txt; fi
echo Done.
