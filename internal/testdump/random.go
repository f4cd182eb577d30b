package testdump

import (
	"fmt"
	"math/rand/v2"
)

// RandomShards deals the same random keys into a number of dumps.
func RandomShards(seed uint64, shards int) (dumps [][]byte) {
	random, deal := rand.New(rand.NewPCG(seed, 1)), rand.New(rand.NewPCG(seed, 2))
	builders := make([]*Builder, shards)
	for i := range builders {
		builders[i] = New()
	}
	forms := []string{"user:%d:fans", "user:%d:profile", "{t7}:order:%d", "cache/page/%d", "%d", "\xff\x00:%d"}
	for i := range 6000 {
		b := builders[deal.IntN(shards)].DB(random.IntN(3)).Freq(random.IntN(80)).Idle(random.IntN(1 << 23))
		if random.IntN(2) == 0 {
			b.TTL(random.Int64N(1<<random.IntN(31)) - 5)
		}
		if name := fmt.Sprintf(forms[random.IntN(len(forms))], i); random.IntN(10) == 0 {
			b.Hash(name, 1+random.IntN(1<<random.IntN(11)))
		} else {
			b.String(name, random.IntN(1<<random.IntN(15)))
		}
	}
	for _, b := range builders {
		dumps = append(dumps, b.Bytes())
	}
	return dumps
}
