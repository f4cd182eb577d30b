package main

import (
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"

	"github.com/rdblens/rdblens/internal/testserver"
)

const loggedRequests = 1_000_000 // at scale 1

// appendOnlyFile has a real server log the short writes of an application, most of them to keys that are seldom written.
func (d *dump) appendOnlyFile(out *os.File) error {
	server, err := testserver.Start(release, testserver.Options{Args: strings.Fields(
		"--appendonly yes --appendfsync no --aof-timestamp-enabled yes --auto-aof-rewrite-percentage 0")})
	if err != nil {
		return err
	}
	defer server.Close()
	random := rand.New(rand.NewPCG(uint64(d.seed), 0))
	products, value := rand.NewZipf(random, 1.1, 1, 100_000), strings.Repeat("v", 200)
	for done := 0; done < int(loggedRequests*d.scale); {
		var batch [][]any
		for ; len(batch) < 1000; done++ {
			user := random.IntN(1_000_000)
			lock := fmt.Sprint("lock:order:", done)
			batch = append(batch, [][][]any{
				{{"SET", fmt.Sprintf("session:%016x", random.Uint64()), value[:20+random.IntN(180)], "EX", 3600}},
				{{"MULTI"}, {"INCR", fmt.Sprint("rate:", user)}, {"EXPIRE", fmt.Sprint("rate:", user), 600}, {"EXEC"}},
				{{"HSET", fmt.Sprint("user:", user, ":profile"), "seen", done, "page", value[:20]}, {"ZINCRBY", "chart", 1, products.Uint64()}},
				{{"SET", lock, 1, "PX", 30000}, {"DECR", fmt.Sprint("product:stock:", products.Uint64())}, {"DEL", lock}},
			}[random.IntN(4)]...)
		}
		if _, err := server.Pipeline(batch); err != nil {
			return err
		}
	}
	log, err := os.Open(filepath.Join(server.Dir, "appendonlydir", "appendonly.aof.1.incr.aof"))
	if err != nil {
		return err
	}
	defer log.Close()
	_, err = io.Copy(out, log)
	return err
}
