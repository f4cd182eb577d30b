package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"log"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/rdblens/rdblens/internal/testserver"
)

const capturedCommands = 1_000_000 // at scale 1

// A dump is a workload's file, with what has been measured on it.
type dump struct {
	config
	workload
	path    string
	size    int64
	results []*result
	serial  serialTimes
}

func (c config) prepare(recipe workload) (*dump, error) {
	count := recipe.count
	if isLarge(recipe.name) {
		count = max(int(float64(count)*c.scale), 1)
	}
	// With a checksum of the recipe in its name, a kept dump is never out of date.
	version := crc32.ChecksumIEEE(fmt.Append(nil, recipe.server, recipe.keys))
	d := &dump{config: c, workload: recipe, path: filepath.Join(c.cache, fmt.Sprintf("%s-%d-%d-%08x.rdb", recipe.name, count, c.seed, version))}
	err := cached(d.path, func(out *os.File) error { return recipe.write(out.Name(), count, c.seed) })
	if err != nil {
		return nil, err
	}
	// Reading it once puts it in the page cache for whichever command comes first.
	file, err := os.Open(d.path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	d.size, err = io.Copy(io.Discard, file)
	return d, err
}

// cached has write make the file at path, unless it is there already.
func cached(path string, write func(*os.File) error) error {
	if _, err := os.Stat(path); err == nil {
		return nil
	}
	log.Print("writing ", path)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	out, err := os.Create(path + ".partial")
	if err != nil {
		return err
	}
	defer os.Remove(out.Name())
	if err := errors.Join(write(out), out.Close()); err != nil {
		return err
	}
	return os.Rename(out.Name(), path)
}

// expand turns a row's command into arguments, making the files that it names.
func (d *dump) expand(command string) (args []string, err error) {
	for word := range strings.FieldsSeq(command) {
		switch extension, compressed := strings.CutPrefix(word, "DUMP."); {
		case word == "RDBLENS":
			word = d.binary
		case word == "CHECK-RDB":
			word = testserver.CheckRDBPath(release)
		case word == "DUMP":
			word = d.path
		case word == "KEY":
			word, err = d.biggestKey("set", "string")
		case strings.HasPrefix(word, "KEY."):
			word, err = d.biggestKey(strings.TrimPrefix(word, "KEY."))
		case word == "FAMILY":
			word, err = d.biggestFamily()
		case word == "CAPTURE":
			word = filepath.Join(d.cache, fmt.Sprintf("monitor-%g-%d.txt", d.scale, d.seed))
			err = cached(word, d.capture)
		case word == "STATE":
			word = filepath.Join(d.cache, "state-"+d.name)
			err = d.yearOfState(word)
		case word == "CHECK-AOF":
			word = strings.TrimSuffix(testserver.CheckRDBPath(release), "rdb") + "aof"
		case word == "AOF":
			word = filepath.Join(d.cache, fmt.Sprintf("writes-%g-%d.aof", d.scale, d.seed))
			err = cached(word, d.appendOnlyFile)
		case compressed:
			word = d.path + "." + extension
			err = cached(word, func(out *os.File) error {
				cmd := exec.Command(compressors[extension], "-c", d.path)
				cmd.Stdout = out
				return runAloud(cmd)
			})
		}
		if err != nil {
			return nil, err
		}
		args = append(args, word)
	}
	return args, nil
}

// biggest is what the benchmark needs of a report.
type biggest struct {
	Top      map[string][]struct{ Key string }
	Patterns []struct{ Pattern string }
}

func (d *dump) biggest() (saved biggest, err error) {
	out, err := exec.Command(d.binary, "report", "-f", "json", "--top", "1", d.path).Output()
	if err != nil {
		return saved, fmt.Errorf("reporting on %s: %w", d.name, err)
	}
	err = json.Unmarshal(out, &saved)
	return saved, err
}

func (d *dump) biggestFamily() (string, error) {
	saved, err := d.biggest()
	if len(saved.Patterns) == 0 {
		return "", cmp.Or(err, errors.New("the report lists no family"))
	}
	return saved.Patterns[0].Pattern, err
}

// biggestKey names the biggest key of the first of the types that the dump has.
func (d *dump) biggestKey(types ...string) (string, error) {
	saved, err := d.biggest()
	if err != nil {
		return "", err
	}
	for _, typ := range types {
		if keys := saved.Top[typ]; len(keys) > 0 {
			return keys[0].Key, nil
		}
	}
	return "", fmt.Errorf("the report lists no %s", strings.Join(types, " or "))
}

// capture records a real server's MONITOR output, for reads of which a few keys get most.
func (d *dump) capture(out *os.File) error {
	server, err := testserver.Start(release, testserver.Options{})
	if err != nil {
		return err
	}
	defer server.Close()
	monitor, err := testserver.Dial(server.Socket)
	if err != nil {
		return err
	}
	defer monitor.Close()
	if _, err := monitor.Do("MONITOR"); err != nil {
		return err
	}
	ids := rand.NewZipf(rand.New(rand.NewPCG(uint64(d.seed), 0)), 1.1, 1, 1_000_000)
	batch := make([][]any, 100)
	for done := 0; done < int(capturedCommands*d.scale); done += len(batch) {
		for i := range batch {
			batch[i] = []any{"GET", fmt.Sprint("product:stock:", ids.Uint64())}
		}
		if _, err := server.Pipeline(batch); err != nil {
			return err
		}
		var text []byte
		for range batch {
			line, err := monitor.Receive()
			if err != nil {
				return err
			}
			text = fmt.Appendln(text, line)
		}
		if _, err := out.Write(text); err != nil {
			return err
		}
	}
	return nil
}
