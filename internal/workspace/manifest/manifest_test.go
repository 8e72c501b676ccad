package manifest

import "testing"

func TestCompare(t *testing.T) {
	for _, c := range []struct {
		name, a, b string
		want       Difference
	}{
		{"web/package.json", `{"dependencies": {"a": "1", "b": "2"}}`, `{"scripts": {"x": "y"}, "dependencies": {"b": "2", "a": "1"}, "devDependencies": {}}`, Settings},
		{"package.json", `{"dependencies": {"a": "1"}}`, `{"dependencies": {"a": "2"}}`, Dependencies},
		{"package.json", `{"a": 1, "b": 2}`, `{"b":2,"a":1}`, None},
		{"package.json", `{}`, `{,}`, Dependencies},
		{"pyproject.toml", "[project]\nversion = '1'\ndependencies = ['a']", "[project]\nversion = '2'\ndependencies = [\n  \"a\",\n]\n[tool.ruff]\nx = 1", Settings},
		{"pyproject.toml", "[project]\nname = 'x'", "[dependency-groups]\ndev = ['a']", Dependencies},
		{"Cargo.toml", "[dependencies]\na = '1'", "[dependencies]\na = '1'\nb = '1'", Dependencies},
		{"requirements-dev.txt", "a==1\n", "# Ours.\na==1\r\n\r\n", None},
		{"requirements/base.txt", "a==1\n", "a==2\n", Dependencies},
		{"pom.xml", "<version>1</version><dependency>a</dependency>", "<version>2</version>\n<dependency>a</dependency>", Settings},
		{"pom.xml", "<dependency>a</dependency>", "<dependency>b</dependency>", Dependencies},
		{"build.gradle.kts", "testImplementation(\"a:1\")", "testImplementation(\"a:2\")", Dependencies},
		{"setup.py", "version='1', install_requires=['a']", "version='2', install_requires=['a']", Settings},
		{"go.sum", "", "a v1 h1:x\n", Dependencies},
	} {
		if !Is(c.name) || Compare(c.name, []byte(c.a), []byte(c.b)) != c.want {
			t.Errorf("%s: %q and %q should give %d", c.name, c.a, c.b, c.want)
		}
	}
	for _, name := range []string{"docs/requirements.md", "requirements.yaml", "main.go"} {
		if Is(name) {
			t.Errorf("%s counts as a manifest", name)
		}
	}
}
