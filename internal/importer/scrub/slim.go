package scrub

import (
	"regexp"
	"slices"
	"unicode/utf8"

	"replaybench/fixtures/session"
	"replaybench/internal/redact"
)

// longestOutput is how many bytes of a tool's output or argument are kept.
const longestOutput = 2000

// credentialFile matches the usual files of credentials, and the commands that
// print every variable. No rule knows all that those hold.
var credentialFile = regexp.MustCompile(`(?:^|[\s/"'=<])(?:\.env(?:\.[\w.-]+|rc|\*)?|\.netrc|\.npmrc|\.pypirc|\.pgpass|\.my\.cnf|\.git-credentials|` +
	`credentials(?:\.\w+)?|secrets\.(?:ya?ml|json|toml)|id_(?:rsa|ecdsa|ed25519)|[\w.-]+\.(?:pem|key|tfvars))(?:$|[\s"';|&)])|(?:^|[;&|]\s*)(?:printenv|env)\s*(?:$|[|;&])`)

// slim takes out of a session what no replay or report reads: the content of
// files, long output and unknown records.
func slim(s *session.Session) {
	s.Skipped, s.FinalDiff = nil, ""
	private := map[string]bool{}
	for i := range s.Events {
		e := &s.Events[i]
		switch {
		case e.Kind == session.KindCall:
			private[e.ID] = credentialFile.MatchString(e.Command) || slices.ContainsFunc(e.Paths, credentialFile.MatchString)
		case e.View != nil, e.Kind == session.KindResult && private[e.ID]:
			e.Text = ""
		case e.Kind == session.KindResult:
			e.Text = trim(e.Text)
		}
		e.View, e.Raw = nil, nil
		e.Args = redact.Visitor(func(_, text string) string { return trim(text) }).JSON(e.Args)
		for j := range e.Edits {
			e.Edits[j].Before = nil
		}
		if e.Child != nil {
			slim(e.Child)
		}
	}
}

// trim keeps the two ends of a long text.
func trim(text string) string {
	if len(text) <= longestOutput {
		return text
	}
	head, tail := longestOutput/2, len(text)-longestOutput/2
	for head > 0 && !utf8.RuneStart(text[head]) {
		head--
	}
	for tail < len(text) && !utf8.RuneStart(text[tail]) {
		tail++
	}
	return text[:head] + "\n[…]\n" + text[tail:]
}
