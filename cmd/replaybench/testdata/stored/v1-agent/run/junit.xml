<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="replaybench" tests="1" failures="0" errors="0" time="0.759">
  <testsuite name="core on old" tests="1" failures="0" errors="0" time="0.759" skipped="0" timestamp="2026-12-29T11:44:01">
    <properties>
      <property name="model" value="old"></property>
      <property name="sandbox" value="bubblewrap"></property>
    </properties>
    <testcase classname="core.old" name="notes" time="0.759">
      <system-out><![CDATA[passed: candidate 10/10
candidate trial 1: pass
  first divergence: turn 2: also edits extra.txt
  turn 1: path fresh, fit resume, drift 0
  turn 2: path fallback:no-session, fit resume, drift 15
candidate trial 2: pass
  first divergence: turn 2: also edits extra.txt
  turn 1: path fresh, fit resume, drift 0
  turn 2: path fallback:no-session, fit resume, drift 15
candidate trial 3: pass
  first divergence: turn 2: also edits extra.txt
  turn 1: path fresh, fit resume, drift 0
  turn 2: path fallback:no-session, fit resume, drift 15
candidate trial 4: pass
  first divergence: turn 2: also edits extra.txt
  turn 1: path fresh, fit resume, drift 0
  turn 2: path fallback:no-session, fit resume, drift 15
candidate trial 5: pass
  first divergence: turn 2: also edits extra.txt
  turn 1: path fresh, fit resume, drift 0
  turn 2: path fallback:no-session, fit resume, drift 15
candidate trial 6: pass
  first divergence: turn 2: also edits extra.txt
  turn 1: path fresh, fit resume, drift 0
  turn 2: path fallback:no-session, fit resume, drift 15
candidate trial 7: pass
  first divergence: turn 2: also edits extra.txt
  turn 1: path fresh, fit resume, drift 0
  turn 2: path fallback:no-session, fit resume, drift 15
candidate trial 8: pass
  first divergence: turn 2: also edits extra.txt
  turn 1: path fresh, fit resume, drift 0
  turn 2: path fallback:no-session, fit resume, drift 15
candidate trial 9: pass
  first divergence: turn 2: also edits extra.txt
  turn 1: path fresh, fit resume, drift 0
  turn 2: path fallback:no-session, fit resume, drift 15
candidate trial 10: pass
  first divergence: turn 2: also edits extra.txt
  turn 1: path fresh, fit resume, drift 0
  turn 2: path fallback:no-session, fit resume, drift 15]]></system-out>
    </testcase>
  </testsuite>
</testsuites>
