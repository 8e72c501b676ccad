<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="replaybench" tests="2" failures="1" errors="0" time="960.000">
  <testsuite name="core on anthropic/new-4.1" tests="1" failures="0" errors="0" time="960.000" skipped="0" timestamp="2026-01-02T03:04:05">
    <properties>
      <property name="model" value="anthropic/new-4.1"></property>
      <property name="sandbox" value="bubblewrap"></property>
      <property name="baseline" value="anthropic/old"></property>
    </properties>
    <testcase classname="core.anthropic/new-4_1" name="add-flag" time="960.000">
      <system-out><![CDATA[suspect: candidate 11/20, baseline 20/20
candidate trial 1: fail: make: exits 2
  turn 1: path fresh, fit resume, drift 120]]></system-out>
    </testcase>
  </testsuite>
  <testsuite name="replaybench on anthropic/new-4.1" tests="1" failures="1" errors="0" time="0.000" skipped="0" timestamp="2026-01-02T03:04:05">
    <properties>
      <property name="model" value="anthropic/new-4.1"></property>
      <property name="sandbox" value="bubblewrap"></property>
    </properties>
    <testcase classname="replaybench.anthropic/new-4_1" name="all cases together" time="0.000">
      <failure message="anthropic/new-4.1 regressed across 1 case" type="regressed"><![CDATA[anthropic/new-4.1 regressed across 1 case
Pass rate against anthropic/old: -45 points (95% interval -66 to -20) over 20 pairs, p = 0.0006.]]></failure>
    </testcase>
  </testsuite>
</testsuites>
