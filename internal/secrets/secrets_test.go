package secrets

import "testing"

func TestSecretsOfTheEnvironmentAreRemoved(t *testing.T) {
	t.Setenv("DEPLOY_TOKEN", `dummy-"quoted"-token`)
	t.Setenv("LOCAL", "dummy-123")
	t.Setenv("KEYBOARD", "international-layout")
	t.Setenv("SORT_KEY", "name")
	set := FromEnvironment("LOCAL")
	got := set.Text(`dummy-"quoted"-token dummy-\"quoted\"-token dummy-123 international-layout name`)
	if want := "[redacted] [redacted] [redacted] international-layout name"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if got, want := string(set.Diff([]byte(" dummy-123\n+dummy-123\n"))), " dummy-123\n+[redacted]\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
