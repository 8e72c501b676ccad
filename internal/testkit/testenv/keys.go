package testenv

import (
	"hash/fnv"
	"math/rand/v2"
)

// FakeKey returns prefix and n random-looking letters and digits, the same for the
// same arguments. Made at run time, such a key trips no scanner of our source.
func FakeKey(prefix string, n int) string {
	const alphabet = "BCDFGHJKLMNPQRSTVWXZbcdfghjklmnpqrstvwxz23456789"
	seed := fnv.New64()
	seed.Write([]byte(prefix))
	random, key := rand.New(rand.NewPCG(seed.Sum64(), uint64(n))), []byte(prefix)
	for range n {
		key = append(key, alphabet[random.IntN(len(alphabet))])
	}
	return string(key)
}
