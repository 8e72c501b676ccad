package redact

import (
	"slices"
	"strings"
)

// Gitleaks is made for source code, and knows a secret by its form. A password
// has none, so these rules go by the place where people and agents type one.

const passwordRule = "password"

const (
	// quoted and bare match a value, and capture it without its quotes.
	quoted = `\\?"([^"\n]*[^"\\\n])\\?"|'([^'\n]+)'|\x60([^\x60\n]+)\x60`
	bare   = `([^\s"'\x60;&|<>\\]+)`
	value  = `(?:` + quoted + `|` + bare + `)`
	// word is a value with no space, in which a shell's signs are not special.
	word = `(?:\\?"([^"\\\s]+)\\?"|'([^'\s]+)'|\x60([^\x60\s]+)\x60|([^\s"'\x60\\=:][^\s"'\x60\\]*))`
	// arguments matches the words of a command ahead of a flag.
	arguments = `(?:\s(?:'[^'\n]*'|"[^"\n]*"|\\\n|[^\n|;&])*?)?\s`
	// password and nearName match the end of a setting's name. The second may also
	// mean something else, as in first_pass.
	password = `(?i:passw(?:or)?d|passphrase)`
	nearName = `(?i:(?:_|db[.-])(?:pass|pwd?)|secret)`
	// assigns matches what stands between a setting's name and a quoted value.
	assigns = `\\?["']?\]?[ \t]*(?::=|=>|=|:)[ \t]*(?:\\?"([^"\\\s]+)\\?"|'([^'\s]+)')`
	cookie  = `[\w.-]+=(?:"[^"\s]*"|[^\n"'\x60\\;]*)`
)

// passwordRules returns the rules for passwords. Where a rule is sure of the place,
// even an ordinary word is taken for one.
func passwordRules() []*rule {
	when := func(accepts func(string) bool, expression string, keywords ...string) *rule {
		return &rule{ID: passwordRule, Regex: expression, Keywords: keywords, accepts: accepts}
	}
	sure := func(expression string, keywords ...string) *rule { return when(isLiteral, expression, keywords...) }
	likely := func(expression string, keywords ...string) *rule { return when(isUnusual, expression, keywords...) }
	far := func(r *rule) *rule {
		r.reach = longReach
		return r
	}
	command := func(flag string, programs ...string) *rule {
		return far(sure(`(?:^|[^\w/.-]|bin/|\./)(?:`+strings.Join(programs, "|")+`)`+arguments+flag+value, programs...))
	}
	prose := func(expression string, keywords ...string) *rule {
		r := when(isPasswordInProse, `(?i)`+expression, keywords...)
		r.values = withoutPunctuation
		return r
	}
	return []*rule{
		// On a command line.
		command(`(?:-p|--password )`, "mysql", "mysqldump", "mysqladmin", "mariadb", "7z"),
		command(`-p ?`, "sshpass", "docker login", "podman login", "registry login", "az login", "oc login"),
		command(`-p `, "mongo", "mongosh", "mongodump", "mongorestore", "twine", "cqlsh"),
		command(`(?:-a|(?i:auth)) `, "redis-cli"),
		command(`-P ?`, "sqlcmd", "unzip", "zip", "mosquitto_pub", "mosquitto_sub"),
		command(`-w `, "ldapsearch", "ldapmodify", "ldapadd"),
		command(`-(?:store|key)pass `, "keytool"),
		command(`pass:`, "openssl"),
		command(`-[Uu] [\w.\\-]+[%,]`, "smbclient", "lftp"),
		command(`(?:--body|-b) `, "gh secret set"),
		command(`-\w*b\w* \S+ \S+ `, "htpasswd"),
		command(`--(?:http-)?pass(?:word)? `, "login", "mongo", "mongosh", "twine", "svn", "wget", "helm", "clickhouse"),
		far(sure(`\bcurl`+arguments+`(?:-[a-zA-Z]*[uU] ?|--(?:proxy-)?user[ =])(?:"[^":\n]*:([^"\n]+)"|'[^':\n]*:([^'\n]+)'|[^\s:"']*:`+value+`)`, "curl")),
		sure(`--[a-z-]*`+password+`=`+value, "passw", "passphrase"),
		when(func(v string) bool { return isUnusual(v) && (len(v) > 6 || strings.Trim(v, "0123456789") != "") },
			`--[a-z-]*(?:password|passwd|passphrase|pass|secret|token|api-key)[ =]`+value, "-pass", "-secret", "-token", "-api-key"),
		sure(`\b(?:echo|printf)(?: -n| '%s')? `+value+` *\|[^\n|]*(?:--password-stdin|sudo -S)`, "-stdin", "sudo -s"),
		sure(`\w:([^\s"']+)["']? *\| *(?:sudo )?chpasswd`, "chpasswd"),

		// In a variable or a setting.
		sure(`(?:PASSWORD|PASSWD|PASSPHRASE|_PASS|_PWD|SECRET|SECRET_KEY\w*|SECRET_ACCESS_KEY)=(?:`+quoted+`|([^\s"'\x60\\=][^\s"'\x60\\]*))`,
			"passw", "passphrase", "_pass", "_pwd", "secret"),
		sure(`\b(?:ENV \w*PASSWORD|requirepass|rabbitmqctl add_user \S+) `+value+`|_PIN=(\d{4,})\b`, "password ", "requirepass", "add_user", "_pin="),
		when(func(v string) bool { return len(v) >= 12 && isUnusual(v) }, `(?:_TOKEN|API_KEY)=`+value+`|(?i:secret_access_key) `+value, "_token=", "api_key=", "secret_access_key"),
		sure(password+assigns, "passw", "passphrase"),
		likely(`(?:`+nearName+`|\bpass|\bpwd)`+assigns, "pass", "pw", "secret"),
		likely(`(?:(?:`+password+`|`+nearName+`)[ \t]*[=:][ \t]*|\bpass=|\bpwd=)([^\s"'\x60\\=:][^\s"'\x60\\&]*)`, "passw", "passphrase", "pass=", "pass:", "pass =", "pwd", "_pw", "secret"),
		sure(`(?m)^[ \t]*\w*(?i:password): ([a-z]{8,})\r?$`, "password: "),
		likely(`(?i:passw(?:or)?d|secret)"?\s+value(?:: |=)`+value, "passw", "secret"),
		sure(`(?i)<password>([^<\s]+)</`, "<password>"),
		far(sure(`(?:\bmachine\s+\S+|(?m:^)default)\s+(?:login|account)\s+\S+\s+password\s+`+value+`|\bmachine\s+\S+\.\S+\s+password\s+`+value,
			"machine ", "default login")),

		// In a connection string. What follows a host is a port, and a digest follows an image's tag.
		sure(`://[\w.%+@-]*:((?:[^\s\d/"'\x60<>]|\d+[^\s\d/"'\x60<>?#])[^\s"'\x60<>]*?|\d+)@(?:[\w.-]+(?:[^\w.:@-]|:\d{2,5}\b|$)|\[)`, "://"),
		likely(`https?://([\w-]{20,})@\w`, "://"),
		sure(`\w:([^\s:"'\x60]+)@(?:tcp|unix)\(`, "@tcp(", "@unix("),
		sure(`(?i)(?:\w=[^;=\n]+; ?|[?&]|\b(?:user|host|dbname)=[\w.-]+ )(?:password|pwd)=(?:\{([^}\s]+)\};|`+bare+`)`, "password=", "pwd="),
		sure(`(?m)^[\w.*-]+:(?:543\d|6432):[\w*-]+:[\w.@*-]+:(\S+)$`, ":543", ":6432"),
		sure(`(?i)\b(?:identified by|with password|encrypted password) '([^'\n]+)'`, "identified by", "password '"),

		// In a request, and in prose.
		likely(`(?:\bauth=\(['"][\w.@-]+['"], ?|(?:\bhttps? -a|(?i:creds|credentials):) [\w.@-]+:|\bsqlplus \w+/)(?:`+quoted+`|([^\s"'@]+))`, "auth=(", " -a ", "creds:", "credentials:", "sqlplus"),
		{ID: "cookie", Keywords: []string{"cookie", "curl"}, reach: longReach, values: cookieValues, accepts: isCookie,
			Regex: `(?:(?i:cookie)\\?["']?: ?\\?["']?|\bcurl` + arguments + `(?:-b|--cookie) ["']?)(` + cookie + `(?:; ?` + cookie + `)*)`},
		{ID: "cookie", Keywords: []string{"\ttrue\t", "\tfalse\t"}, accepts: isCookie, Regex: `\t(?:TRUE|FALSE)\t\d+\t\S+\t(\S+)`},
		likely(`(?i)authorization\W{1,5}(?:basic|token) ([\w.~+/-]{8,}=*)`, "authorization"),
		prose(`\b(?:password|passwd|passphrase|passcode|pwd?)(?:(?: (?:for|of|on|to)(?: \S+){1,8}?)?(?: is(?: now| still)?| was| will be| to)|'s| -|\*\*:?|:\*\*)?:? `+word,
			"passw", "passphrase", "passcode", "pwd", " pw"),
		prose(`\s`+word+` (?:as|is) (?:the|my|its|our)(?: \w+)? password\b`, " password"),
		prose(`\b(?:log ?in|sign in|credentials|creds)(?: \w+){0,2}:? \S+ / `+word, " / "),
		sure(`(?i)\b(?:password|passphrase)(?: (?:for|of|on)(?: \S+){1,8}?)? is:? (?:`+quoted+`)`, "password", "passphrase"),
	}
}

// cookieValues returns the values in a list of cookies.
func cookieValues(header string) (values []string) {
	for pair := range strings.SplitSeq(header, ";") {
		name, value, _ := strings.Cut(strings.TrimSpace(pair), "=")
		if value, _, _ = strings.Cut(value, " "); !slices.Contains([]string{"domain", "path", "expires", "max-age"}, strings.ToLower(name)) {
			values = append(values, strings.Trim(value, `"`))
		}
	}
	return values
}

func isCookie(v string) bool { return len(v) >= 8 && isLiteral(v) && !isWord(v) }

func withoutPunctuation(v string) []string { return []string{strings.TrimRight(v, ".,;:?)")} }
