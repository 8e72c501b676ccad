package redact

import (
	"strings"
	"testing"

	"replaybench/internal/testkit/testenv"
)

func TestSecretsAreMaskedWhereverTheyStand(t *testing.T) {
	key := testenv.FakeKey
	for name, secret := range map[string]string{
		"github":    key("ghp_", 36),
		"anthropic": key("sk-ant-api03-", 93) + "AA",
		"cut short": key("sk-ant-oat01-", 40),
		"openai":    key("sk-proj-", 74) + "T3Blbk" + "FJ" + key("", 74),
		"aws":       "AKIA" + "QZ3X7KD2MW5RT6VB",
		"stripe":    key("sk_live_", 24),
		"google":    key("AIza", 35),
		"slack":     key("xoxb-"+"1234567890-1234567890123-", 24),
		"npm":       key("npm_", 36),
		"jwt":       key("eyJ", 30) + key(".eyJ", 900) + key(".", 43),
	} {
		for _, form := range []string{"%", "use %, please", "(it is %.)", `{"text":"a\n %\n"}`, "KEY=%\r\nnext", strings.Repeat("é ", 500) + "%"} {
			if got := new(Secrets).Text(strings.Replace(form, "%", secret, 1)); strings.Contains(got, secret[len(secret)-12:]) || !strings.Contains(got, "[redacted]") {
				t.Errorf("%s in %.30q: got %.80q", name, form, got)
			}
		}
	}
}

func TestSecretsKnownByTheirSurroundings(t *testing.T) {
	secret := testenv.FakeKey("", 32)
	for _, form := range []string{`api_key = "%"`, `"password":` + "\n" + `  "%",`, "postgres://app:%@db/main", "Authorization: Bearer %", `curl -H "X-Api-Key: %" host`} {
		text, want := strings.Replace(form, "%", secret, 1)+"\nagain "+secret, strings.Replace(form, "%", "[redacted]", 1)+"\nagain [redacted]"
		if got := new(Secrets).Text(text); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestPrivateKeysGoWholeOrInPart(t *testing.T) {
	begin, end, a, b := "-----BEGIN RSA PRIVATE"+" KEY-----", "-----END RSA PRIVATE"+" KEY-----", testenv.FakeKey("a", 63), testenv.FakeKey("b", 63)
	for _, lines := range [][]string{{begin, a, b, "Zz==", end}, {begin, a, b}, {"1\t" + begin, "2\t" + a, "3\t" + b}} {
		for _, newline := range []string{"\n", "\r\n", `\n`} {
			if got := new(Secrets).Text("see " + strings.Join(lines, newline)); strings.Contains(got, a) || strings.Contains(got, b) || !strings.HasPrefix(got, "see ") {
				t.Errorf("got %q", got)
			}
		}
	}
}

const harmless = `commit 4614b2b00117963ac3ba0365db266a86e1d522d1
	token := os.Getenv("GITHUB_TOKEN")
	key := cacheKey(request.URL, options.Auth)
	s.handleUploadPackV2LsRefs(w)
	url := "https://user:${PASSWORD}@example.com/task-list-for-the-next-release-of-it"
ok  	example.com/calc	0.003s
`

func TestOrdinaryTextIsLeftAlone(t *testing.T) {
	allowed := "fake := " + testenv.FakeKey("ghp_", 36) + " // gitleaks:allow"
	for _, text := range []string{"", harmless, allowed} {
		if found := Find(text); found != nil {
			t.Errorf("found %v", found)
		}
	}
}

func TestEveryRuleCompiles(t *testing.T) {
	set := loadRules()
	if len(set.Rules) < 200 || !Exempt("web/package-lock.json") || Exempt("main.go") {
		t.Fatalf("%d rules, or the wrong exemptions", len(set.Rules))
	}
	for _, rules := range set.byKeyword {
		for _, r := range rules {
			if r.pattern().NumSubexp() < r.SecretGroup {
				t.Errorf("%s lacks its secret group", r.ID)
			}
			for _, a := range r.Allowlists {
				a.allows("", "", "")
			}
		}
	}
}

func TestPersonal(t *testing.T) {
	for text, want := range map[string]string{
		"open /home/ann/notes.txt or /Users/b.c/x":                           "open ~/notes.txt or ~/x",
		`C:\Users\ann\x and "C:\\Users\\ann\\x"`:                             `~\x and "~\\x"`,
		"file:///home/ann/a /root/b":                                         "file://~/a ~/b",
		"~/.claude/projects/-Users-ann-src/a":                                "~/.claude/projects/-Users-user-src/a",
		"unix:///Users/ann/s /System/Volumes/Data/Users/ann/x":               "unix://~/s ~/x",
		"Ann <ann.lee@corp.io>":                                              "Ann <[e-mail]>",
		"src/home/page.tsx /rooted git@host.io:a/b lib@v1.2.3 a@example.com": "",
	} {
		if want == "" {
			want = text
		}
		if got := Personal(text); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func BenchmarkText(b *testing.B) {
	text := strings.Repeat(harmless+strings.Repeat("\tfor i := range items { total += items[i].Size }\n", 30), 500)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		new(Secrets).Text(text)
	}
}
