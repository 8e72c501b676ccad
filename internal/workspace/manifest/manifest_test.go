package manifest

import "testing"

func TestSameDependencies(t *testing.T) {
	for _, c := range []struct {
		name, a, b string
		same       bool
	}{
		{"web/package.json", `{"dependencies": {"a": "1", "b": "2"}}`, `{"scripts": {"x": "y"}, "dependencies": {"b": "2", "a": "1"}, "devDependencies": {}}`, true},
		{"package.json", `{"dependencies": {"a": "1"}}`, `{"dependencies": {"a": "2"}}`, false},
		{"package.json", `{}`, `{,}`, false},
		{"pyproject.toml", "[project]\nversion = '1'\ndependencies = ['a']", "[project]\nversion = '2'\ndependencies = [\n  \"a\",\n]\n[tool.ruff]\nx = 1", true},
		{"pyproject.toml", "[project]\nname = 'x'", "[dependency-groups]\ndev = ['a']", false},
		{"Cargo.toml", "[dependencies]\na = '1'", "[dependencies]\na = '1'\nb = '1'", false},
		{"requirements-dev.txt", "a==1\n", "# Ours.\na==1\r\n\r\n", true},
		{"requirements/base.txt", "a==1\n", "a==2\n", false},
		{"pom.xml", "<version>1</version><dependency>a</dependency>", "<version>2</version>\n<dependency>a</dependency>", true},
		{"pom.xml", "<dependency>a</dependency>", "<dependency>b</dependency>", false},
		{"build.gradle.kts", "testImplementation(\"a:1\")", "testImplementation(\"a:2\")", false},
		{"setup.py", "version='1', install_requires=['a']", "version='2', install_requires=['a']", true},
		{"go.sum", "", "a v1 h1:x\n", false},
	} {
		if !Is(c.name) || SameDependencies(c.name, []byte(c.a), []byte(c.b)) != c.same {
			t.Errorf("%s: %q and %q should give %t", c.name, c.a, c.b, c.same)
		}
	}
	for _, name := range []string{"docs/requirements.md", "requirements.yaml", "main.go"} {
		if Is(name) {
			t.Errorf("%s counts as a manifest", name)
		}
	}
}
