package runner

import (
	"path/filepath"
	"slices"

	"replaybench/fixtures"
	"replaybench/internal/disk"
)

// A run never writes to a fixture. So that the next run need not pay for a proof
// again, one that held, and left nothing undecided, is also kept here, in a folder for each. Nothing is lost
// without it, and so its errors are not reported.
var proofsDir = filepath.Join(".replaybench", "proofs")

func cachedProofs(wanted fixtures.Proof) []fixtures.Proof {
	proofs, _ := fixtures.LoadProofs(filepath.Join(proofsDir, wanted.JudgeDigest+"-"+wanted.Digest))
	return proofs
}

func cacheProof(p fixtures.Proof) {
	// Each folder ignores itself, so that a run leaves "git status" as it was.
	dir := filepath.Join(proofsDir, p.JudgeDigest+"-"+p.Digest)
	undecided := slices.ContainsFunc(p.Dropped, func(d fixtures.Dropped) bool { return d.Undecided })
	if p.Held && !undecided && disk.WriteFiles(dir, map[string][]byte{".gitignore": []byte("*\n")}) == nil {
		_ = fixtures.SaveProofs(dir, []fixtures.Proof{p})
	}
}
