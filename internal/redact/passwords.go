package redact

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// Gitleaks is made for source code, and knows a secret by its form. A password
// has none, so these rules go by the place where people and agents type one.

const passwordRule = "password"

const (
	// quoted and bare match a value, and capture it without its quotes.
	quoted = `\\?"([^"\n]*[^"\\\n])\\?"|'([^'\n]+)'|\x60([^\x60\n]+)\x60`
	bare   = `([^\s"'\x60;&|<>\\]+)`
	value  = `(?:` + quoted + `|` + bare + `)`
	// arguments matches the words of a command ahead of a flag.
	arguments = `\b(?:[^\n|;&]|\\\n){0,300}?\s`
	// passwordName matches the end of a setting's name.
	passwordName = `(?i:passw(?:or)?d|passphrase|[_.-]pass|[_.-]pwd?|secret)`
)

var passwordWords = []string{"passw", "passphrase", "_pass", "-pass", ".pass", "_pw", "-pw", ".pw", "secret"}

// passwordRules returns the rules for passwords. Where a rule is sure of the place,
// even an ordinary word is taken for one.
func passwordRules() []*rule {
	sure := func(expression string, keywords ...string) *rule {
		return &rule{ID: passwordRule, Regex: expression, Keywords: keywords, accepts: isLiteral}
	}
	likely := func(expression string, keywords ...string) *rule {
		return &rule{ID: passwordRule, Regex: expression, Keywords: keywords, accepts: func(v string) bool { return isLiteral(v) && !isWord(v) && !isCode(v) }}
	}
	command := func(flag string, programs ...string) *rule {
		r := sure(`\b(?:`+strings.Join(programs, "|")+`)`+arguments+flag+value, programs...)
		r.reach = longReach
		return r
	}
	netrc := sure(`(?:\bmachine\s+\S+|(?m:^)default)\s+(?:login|account)\s+\S+\s+password\s+`+value+`|\bmachine\s+\S+\.\S+\s+password\s+`+value, "machine ", "default login")
	netrc.reach = 2 * usualReach
	return []*rule{
		// On a command line.
		command(`-p`, "mysql", "mysqldump", "mysqladmin", "mariadb"),
		command(`-p ?`, "sshpass"),
		command(`-p `, "docker login", "podman login", "registry login", "az login", "oc login", "mongo", "mongosh", "mongodump", "mongorestore", "twine"),
		command(`-a `, "redis-cli"),
		command(`-P ?`, "sqlcmd", "unzip"),
		command(`-w `, "ldapsearch", "ldapmodify", "ldapadd"),
		command(`-(?:store|key)pass `, "keytool"),
		command(`pass:`, "openssl"),
		command(`--(?:http-)?pass(?:word)? `, "login", "mongo", "mongosh", "twine", "svn", "wget", "helm", "clickhouse"),
		{
			ID: passwordRule, Keywords: []string{"curl"}, accepts: isLiteral, reach: longReach,
			Regex: `\bcurl` + arguments + `(?:-[a-zA-Z]*[uU] ?|--(?:proxy-)?user[ =])(?:"[^":\n]*:([^"\n]+)"|'[^':\n]*:([^'\n]+)'|[^\s:"']*:` + value + `)`,
		},
		sure(`--[a-z-]*(?:password|passwd|passphrase)=`+value, "passw", "passphrase"),
		likely(`--[a-z-]*(?:password|passwd|passphrase|pass|secret|token|api-key)[ =]`+value, "-pass", "-secret", "-token", "-api-key"),
		sure(`\b(?:echo|printf)(?: -n| '%s')? `+value+` *\|[^\n|]*(?:--password-stdin|sudo -S)`, "-stdin", "sudo -s"),

		// In a variable or a setting.
		sure(`(?:PASSWORD|PASSWD|PASSPHRASE|_PASS|_PWD|_PIN|SECRET|SECRET_KEY\w*|SECRET_ACCESS_KEY)=(?:`+quoted+`|([^\s"'\x60\\=][^\s"'\x60\\]*))`,
			"passw", "passphrase", "_pass", "_pwd", "_pin", "secret"),
		likely(`(?:_TOKEN|API_KEY)=`+value+`|(?i:secret_access_key) `+value, "_token=", "api_key=", "secret_access_key"),
		sure(passwordName+`\\?["']?[ \t]*(?::=|=>|=|:)[ \t]*(?:\\?"([^"\\\s]+)\\?"|'([^'\s]+)')`, passwordWords...),
		likely(passwordName+`[ \t]*[=:][ \t]*([^\s"'\x60\\=:][^\s"'\x60\\]*)`, passwordWords...),
		likely(`(?i:passw(?:or)?d|secret)"?\s+value: `+value, "passw", "secret"),
		sure(`(?i)<password>([^<\s]+)</`, "<password>"),
		netrc,

		// In a connection string.
		sure(`://[\w.%+@-]*:([^\s/"'\x60<>]+)@[\w\[-]`, "://"),
		sure(`\w:([^\s:"'\x60]+)@(?:tcp|unix)\(`, "@tcp(", "@unix("),
		sure(`(?i)(?:\w=[^;=\n]+; ?|[?&]|\b(?:user|host|dbname)=[\w.-]+ )(?:password|pwd)=`+bare, "password=", "pwd="),
		sure(`(?m)^[\w.*-]+:(?:543\d|6432):[\w*-]+:[\w.@*-]+:(\S+)$`, ":543", ":6432"),
		sure(`(?i)\b(?:identified by|with password|encrypted password) '([^'\n]+)'`, "identified by", "password '"),

		// In a request, and in prose.
		{ID: "cookie", Keywords: []string{"cookie", "curl"}, reach: longReach, values: cookieValues, accepts: isCookie,
			Regex: `(?:(?i:cookie)\\?["']?: ?\\?["']?|\bcurl` + arguments + `(?:-b|--cookie) ["']?)([\w.-]+=[^\n"'\x60\\]+)`},
		{ID: "cookie", Keywords: []string{"\ttrue\t", "\tfalse\t"}, accepts: isCookie, Regex: `\t(?:TRUE|FALSE)\t\d+\t\S+\t(\S+)`},
		likely(`(?i)authorization\W{1,5}(?:basic|token) ([\w.~+/-]{8,}=*)`, "authorization"),
		{ID: passwordRule, Keywords: []string{"passw", "passphrase", "passcode", "pwd", " pw"}, accepts: isPasswordInProse, values: withoutPunctuation,
			Regex: `(?i)\b(?:password|passwd|passphrase|passcode|pwd?)(?:(?: (?:for|of|on|to)(?: \S+){1,4}?)?(?: is(?: now| still)?| was| will be| to)|\*\*:?|:\*\*)?:? ` +
				`(?:\\?"([^"\\\s]+)\\?"|'([^'\s]+)'|\x60([^\x60\s]+)\x60|([^\s"'\x60\\]+))`},
		sure(`(?i)\b(?:password|passphrase)(?: (?:for|of|on)(?: \S+){1,4}?)? is:? (?:`+quoted+`)`, "password", "passphrase"),
	}
}

// cookieValues returns the values in a list of cookies.
func cookieValues(header string) (values []string) {
	for pair := range strings.SplitSeq(header, ";") {
		name, value, _ := strings.Cut(strings.TrimSpace(pair), "=")
		if value, _, _ = strings.Cut(value, " "); !slices.Contains([]string{"domain", "path", "expires", "max-age"}, strings.ToLower(name)) {
			values = append(values, value)
		}
	}
	return values
}

func isCookie(v string) bool { return len(v) >= 8 && isLiteral(v) && !isWord(v) }

func withoutPunctuation(v string) []string { return []string{strings.TrimRight(v, ".,;:?)")} }

var (
	// standIn matches what is written where a password would be: a variable, a
	// template's field, a path, a mask or a word such as "none".
	standIn = regexp.MustCompile(`^(?:\$[({]|\$(?:[A-Z_][A-Z0-9_]*|[a-z_]+|\d)(?:\W|$)|%(?:\W|\w+%|[a-z]$)|[<{\[(]|#\{|~?\.{0,2}/|--?[a-z])|\$\{|\{\{|^\W+$|\.\.\.|…|` +
		`(?i:^(?:x+|true|false|null|none|nil|undefined|empty|string|required|pass|pwd?|token|value)\W*$|redacted|^your|^[a-z_-]*(?:passw(?:or)?d|secret|passphrase|[_-]token)[a-z_-]*\W*$)`)
	// code matches an expression: a call, an index, a member, or a name ahead of a comma or bracket.
	code = regexp.MustCompile(`^[&*!@$]*[A-Za-z_]\w*(?:(?:\??\.|::|->)[A-Za-z_$]\w*)*(?:[(\[{<]|[,;)\]}]+$)|^[&*!@$]*[A-Za-z_]\w*(?:(?:\??\.|::|->)[a-zA-Z_]{2,}\d{0,3})+\W*$`)
	// syllables splits a word or a name into its parts.
	syllables = regexp.MustCompile(`[A-Z]?[a-z]+|[A-Z]+`)
	// ordinary matches the terms that speak of passwords, and hold a digit or a sign.
	ordinary = regexp.MustCompile(`(?i)^(?:(?:sha-?\d+|md5|base64|argon2\w*|pbkdf2\w*|utf-?\d+|oauth2?|2fa)(?:-\w+)?|v?\d+[\d.+-]*[a-z-]*|https?:.*|\S+\.[a-z]{1,4}(?::\d+)*)$`)
	// weak matches the passwords of tests and examples.
	weak = regexp.MustCompile(`(?i)pass|secret|test|example|dummy|fake|sample|change|1234|abc`)
)

func isLiteral(v string) bool { return len(v) >= 4 && !standIn.MatchString(v) }

func isCode(v string) bool { return code.MatchString(v) }

// isWord reports whether v reads as words or as a name in code, with no digit.
func isWord(v string) bool {
	v = strings.Trim(v, `*_.,;:!?()[]{}$`)
	if strings.ContainsFunc(v, func(c rune) bool { return !unicode.IsLetter(c) && !strings.ContainsRune(" _-./'’|", c) }) {
		return false
	}
	// Random letters change case at every other step, and seldom hold a vowel.
	parts := len(syllables.FindAllStringIndex(v, -1))
	vowels := 0
	for _, c := range strings.ToLower(v) {
		if strings.ContainsRune("aeiouy", c) || c > unicode.MaxASCII {
			vowels++
		}
	}
	return len(v) < 8 || 3*parts <= len(v) && 5*vowels >= len(v)
}

func isPasswordInProse(v string) bool {
	isNumber := len(v) >= 6 && strings.Trim(v, "0123456789") == ""
	return isNumber || len(v) >= 6 && isLiteral(v) && !isWord(v) && !isCode(v) && !ordinary.MatchString(v) && !strings.Contains(v, "=")
}

// isDistinctive reports whether a password is unlikely to stand anywhere else by
// chance. Only such a one is masked away from the place that shows what it is.
func isDistinctive(v string) bool {
	return len(v) >= 8 && !isWord(v) && !isCode(v) && !weak.MatchString(v) && !ordinary.MatchString(v) || len(v) >= 32 && !isWord(v)
}
