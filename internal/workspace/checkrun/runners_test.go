package checkrun_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"replaybench/internal/check"
	"replaybench/internal/sandbox"
	"replaybench/internal/testkit/testenv"
	"replaybench/internal/workspace/checkrun"
)

func sh(t *testing.T, box *sandbox.Box, command string) check.Result {
	t.Helper()
	return run(t, box, checkrun.Spec{Command: command})
}

// slow skips a test in a short run, where the race detector has nothing to find in it.
func slow(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("starts a slow test runner")
	}
}

const jsTests = `describe('sum', () => {
	it('GET /a', () => {}); it('GET /a/b', () => { throw new Error('sum is 3') }); it.skip('later', () => {})
	it('twice', () => {}); it('twice', () => {})
})
it('reads ' + process.cwd() + '/x', () => {})
`

func TestJavaScriptRunners(t *testing.T) {
	for runner, c := range map[string]struct{ script, command, config, settings, shown string }{
		"vitest": {"vitest run", "npm test --", "vitest.config.mjs", "export default {cacheDir: '.cache', test: {globals: true, reporters: ['verbose']}}", "✓"},
		"jest":   {"NODE_OPTIONS=--no-warnings jest", "npm test --", "jest.config.js", "module.exports = {reporters: ['default', './own.js']}", "own reporter"},
		"mocha":  {"mocha", "npx mocha", ".mocharc.json", `{"reporter": "dot"}`, "4 passing"},
		"bun":    {"bun test", "bun run test", "bunfig.toml", "", "4 pass"},
	} {
		t.Run(runner, func(t *testing.T) {
			slow(t)
			testenv.Program(t, "npm")
			if runner == "bun" {
				testenv.Program(t, "bun")
			}
			modules := testenv.Runners(t, "node_modules")
			box := newBox(t, "auto", files{
				"web/package.json": `{"scripts": {"test": "` + c.script + `"}}`, "web/" + c.config: c.settings,
				"web/own.js":    "module.exports = class { onRunComplete() { console.log('own reporter') } }",
				"web/a.test.js": jsTests, "web/b.test.js": "it('b', () => {})", "web/c.test.js": "require('./gone')",
				"web/node_modules/.keep": "",
			}, modules)
			if err := os.Symlink(filepath.Join(modules, ".bin"), filepath.Join(box.Work(), "web/node_modules/.bin")); err != nil {
				t.Fatal(err)
			}
			got := sh(t, box, "cd web && "+c.command+" a.test.js && "+c.command+" b.test.js")
			expect(t, got, tests{
				`web/a.test.js::sum > GET \/a`: check.Pass, `web/a.test.js::sum > GET \/a\/b`: check.Fail, "web/a.test.js::sum > later": check.Skip,
				"web/a.test.js::sum > twice": check.Pass, "web/a.test.js::sum > twice #2": check.Pass,
				`web/a.test.js::reads web\/x`: check.Pass, "web/b.test.js::b": check.Pass,
			})
			if got.Passed([]string{"GET /a"}) || !got.Passed(got.Failing()) || !strings.Contains(got.Output, c.shown) || !strings.Contains(got.Output, "sum is 3") {
				t.Errorf("%+v", got)
			}
			if got := sh(t, box, "cd web; "+c.command+" c.test.js"); !strings.Contains(got.Broken, "Cannot find module") || len(got.Tests) > 0 {
				t.Errorf("%+v", got)
			}
		})
	}
}

func TestAFileThatAnOldBunCannotLoadBreaksTheCheck(t *testing.T) {
	const cause = "SyntaxError: Export named 'b' not found in module 'm.ts'."
	rule := strings.Repeat("-", 31) + "\n"
	box := newBox(t, "auto", files{"output": "error: a test's own\n# Unhandled error between tests\n" + rule + cause + "\n" + rule})
	if got := sh(t, box, "cat output; exit 1"); got.Broken != cause {
		t.Errorf("%+v", got)
	}
}

const unitTests = `import subprocess, sys, unittest
class T(unittest.TestCase):
    def test_good(self):
        subprocess.run([sys.executable, '-m', 'unittest', 'inner'])
    def test_cases(self):
        for path in ['a/b', 'c']:
            with self.subTest(path):
                self.assertEqual(path, 'c')
    @unittest.skip('')
    def test_skip(self): pass
if __name__ == '__main__':
    unittest.main()
`

func TestUnittest(t *testing.T) {
	testenv.Program(t, "python3")
	box := newBox(t, "auto", files{
		"api/test_a.py": unitTests, "api/Makefile": "test:\n\tPYTHONPATH=../site python3 -m unittest\n",
		"api/inner.py":          "import unittest\nclass I(unittest.TestCase):\n    def test_inner(self): self.fail()\n",
		"site/sitecustomize.py": "print('own site')\n", "bad.py": "import gone\n",
		"quits.py": "import os, unittest\nclass Q(unittest.TestCase):\n    def test_q(self): os._exit(0)\n",
	})
	want := tests{
		"api/test_a.T::test_good": check.Pass, "api/test_a.T::test_skip": check.Skip, "api/test_a.T::test_cases": check.Fail,
		`api/test_a.T::test_cases/\[a\/b]`: check.Fail, `api/test_a.T::test_cases/\[c]`: check.Pass,
	}
	got := sh(t, box, "make -C api")
	if expect(t, got, want); !strings.Contains(got.Output, "own site") || !got.Passed(got.Failing()) {
		t.Errorf("%+v", got)
	}
	expect(t, sh(t, box, "cd api; python3 test_a.py"), want)
	for command, broken := range map[string]string{"bad": "ModuleNotFoundError: No module named 'gone'", "quits": "the test runner ended before its tests did"} {
		if got := sh(t, box, "python3 -m unittest "+command); got.Broken != broken {
			t.Errorf("%+v", got)
		}
	}
	t.Run("uv", func(t *testing.T) {
		testenv.Program(t, "uv")
		expect(t, sh(t, box, "cd api && PYTHONPATH=. uv run --no-project python -m unittest"), want)
	})
}

const javaTests = `import org.junit.jupiter.api.*;
class SumTest {
	@Test void good() {}
	@Test void bad() { Assertions.assertEquals(3, 4); }
	@Test @Disabled void later() {}
}`

const staleReport = `<testsuite><testcase classname="Gone" name="stale"/></testsuite>`

func TestMaven(t *testing.T) {
	slow(t)
	testenv.Program(t, "mvn")
	maven := testenv.Runners(t, "maven")
	box := newBox(t, "auto", files{
		"api/pom.xml": testenv.Read(t, maven, "pom.xml"), "api/src/test/java/SumTest.java": javaTests,
		"api/mvnw": `mvn -q -o -Dmaven.repo.local="` + maven + `/repository" "$@"`, "api/target/surefire-reports/TEST-Gone.xml": staleReport,
	}, maven)
	got := sh(t, box, "cd api && sh mvnw test")
	expect(t, got, tests{"SumTest::good": check.Pass, "SumTest::bad": check.Fail, "SumTest::later": check.Skip})
	if got.Passed(nil) || !got.Passed([]string{"bad"}) {
		t.Errorf("%+v", got)
	}
}

func TestGradle(t *testing.T) {
	slow(t)
	testenv.Program(t, "javac")
	conda, repository := testenv.Runners(t, "conda"), testenv.Runners(t, "maven/repository")
	box := newBox(t, "auto", files{
		"settings.gradle": "", "src/test/java/SumTest.java": javaTests, "build/test-results/old/TEST-Gone.xml": staleReport,
		"gradlew": `"` + conda + `/bin/gradle" --offline "$@"`,
		"build.gradle": `plugins { id 'java' }
			repositories { maven { url = uri('` + repository + `') } }
			dependencies { testImplementation 'org.junit.jupiter:junit-jupiter:5.11.4', 'org.junit.platform:junit-platform-launcher:1.11.4' }
			test { useJUnitPlatform() }`,
	}, conda, repository)
	// Left alone, Gradle would find the second run up to date.
	got := sh(t, box, "sh gradlew test\nsh gradlew test")
	expect(t, got, tests{"SumTest::good()": check.Pass, "SumTest::bad()": check.Fail, "SumTest::later()": check.Skip})
	if strings.Count(got.Output, "bad() FAILED") != 2 || got.Passed(nil) || !got.Passed(got.Failing()) {
		t.Errorf("%+v", got)
	}
}

func TestCargoTornLinesAndLaterBinaries(t *testing.T) {
	testenv.Program(t, "cargo")
	const log = `fn log(s: &str) { std::io::Write::write_all(&mut std::io::stderr(), s.as_bytes()).unwrap() }`
	box := newBox(t, "auto", files{
		"Cargo.toml": "[package]\nname = 'm'\nversion = '1.0.0'\nedition = '2021'\n[lib]\ndoctest = false\n",
		"src/lib.rs": log + `#[test] fn good() { log("FAILED to connect\n") } #[test] fn bad() { log("ok\n"); panic!() } #[test] fn dots() { log("..") }`,
		"tests/b.rs": "#[test] fn later() {}", "tests/c.rs": "#[test] fn dies() { std::process::abort() }",
	})
	got := sh(t, box, "cargo test -- --test-threads=1")
	expect(t, got, tests{"m::good": check.Pass, "m::bad": check.Fail, "m::dots": check.Pass, "b::later": check.Pass, "c::dies": check.Fail})
	if got.Broken != "the tests of c ended early" {
		t.Errorf("%+v", got)
	}
}

func TestGoTestsAfterACrashStillRun(t *testing.T) {
	box := newBox(t, "auto", files{"go.mod": "module m\n", "m_test.go": `package m
import ("os"; "testing")
func TestWaits(t *testing.T) { t.Parallel() }
func TestPanics(t *testing.T) {
	t.Run("a", func(*testing.T) { panic("no service") })
	t.Run("b", func(*testing.T) {})
}
func TestExits(t *testing.T) { os.Exit(1) }
func TestLeftOut(t *testing.T) { t.Fail() }
func TestLast(t *testing.T) {}
`})
	got := sh(t, box, "go test -skip LeftOut ./... -short")
	expect(t, got, tests{
		"m::TestWaits": check.Pass, "m::TestPanics": check.Fail, "m::TestPanics/a": check.Fail, "m::TestPanics/b": check.Pass,
		"m::TestExits": check.Fail, "m::TestLast": check.Pass,
	})
	if !slices.Equal(got.Failing(), []string{"TestExits", "TestPanics/a"}) || !got.Passed(got.Failing()) || !strings.Contains(got.Output, "no service") {
		t.Errorf("%v: %+v", got.Failing(), got)
	}
}

func TestPytestIdsThatChange(t *testing.T) {
	testenv.Program(t, "pytest")
	project := files{"test_a.py": "import pytest, uuid\n@pytest.mark.parametrize('v', [str(uuid.uuid4()), __file__])\ndef test_v(v): pass\n"}
	want, got := sh(t, newBox(t, "auto", project), "pytest"), sh(t, newBox(t, "auto", project), "pytest")
	if ok, reason := check.Evaluate(check.Result{}, want, got, nil); !ok || len(got.Tests) != 2 || got.Tests["test_a::test_v[test_a.py]"] != check.Pass {
		t.Errorf("%s: %+v", reason, got)
	}
}
