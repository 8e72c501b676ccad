<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="replaybench" tests="1" failures="1" errors="0" time="0.339">
  <testsuite name="core on worse" tests="1" failures="1" errors="0" time="0.339" skipped="0" timestamp="2026-12-25T11:10:57">
    <properties>
      <property name="model" value="worse"></property>
      <property name="sandbox" value="bubblewrap"></property>
      <property name="baseline" value="recorded"></property>
      <property name="self-check" value="no model tested"></property>
    </properties>
    <testcase classname="core.worse" name="config-default" time="0.339">
      <failure message="sh tests/run.sh: needs no file fails" type="regressed"><![CDATA[sh tests/run.sh: needs no file fails
regressed: candidate 0/4, baseline 4/4
first divergence: turn 3: never edits config.sh]]></failure>
      <system-out><![CDATA[regressed: candidate 0/4, baseline 4/4
baseline trial 1: pass
  turn 2: path fresh, fit resume, drift 0
  turn 3: path resume, fit resume, drift 0
baseline trial 2: pass
  turn 2: path fresh, fit resume, drift 0
  turn 3: path resume, fit resume, drift 0
baseline trial 3: pass
  turn 2: path fresh, fit resume, drift 0
  turn 3: path resume, fit resume, drift 0
baseline trial 4: pass
  turn 2: path fresh, fit resume, drift 0
  turn 3: path resume, fit resume, drift 0
candidate trial 1: fail: sh tests/run.sh: needs no file fails
  first divergence: turn 3: never edits config.sh
  turn 2: path fresh, fit resume, drift 0
  turn 3: path resume, fit resume, drift 139
candidate trial 2: fail: sh tests/run.sh: needs no file fails
  first divergence: turn 3: never edits config.sh
  turn 2: path fresh, fit resume, drift 0
  turn 3: path resume, fit resume, drift 139
candidate trial 3: fail: sh tests/run.sh: needs no file fails
  first divergence: turn 3: never edits config.sh
  turn 2: path fresh, fit resume, drift 0
  turn 3: path resume, fit resume, drift 139
candidate trial 4: fail: sh tests/run.sh: needs no file fails
  first divergence: turn 3: never edits config.sh
  turn 2: path fresh, fit resume, drift 0
  turn 3: path resume, fit resume, drift 139]]></system-out>
    </testcase>
  </testsuite>
</testsuites>
