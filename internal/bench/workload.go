package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/rdblens/rdblens/internal/testserver"
)

const (
	// tiny is the small workload at a scale that gives about 1 KB.
	tiny      = "tiny"
	tinyScale = 25.0 / 5_000_000

	capturedCommands = 1_000_000 // at scale 1
)

// A workload is a dump, with the other inputs that commands need beside it.
type workload struct {
	config
	name, dump string
	size       int64
}

func (c config) prepare(name string) (*workload, error) {
	kind, scale := name, c.scale
	if name == tiny {
		kind, scale = "small", tinyScale
	}
	w := &workload{config: c, name: name, dump: filepath.Join(c.cache, fmt.Sprintf("%s-%g-%d.rdb", name, scale, c.seed))}
	err := cached(w.dump, func(out *os.File) error {
		return runAloud(exec.Command("python3", "-B", c.script,
			testserver.ServerPath(release), kind, out.Name(), fmt.Sprint(scale), fmt.Sprint(c.seed)))
	})
	if err != nil {
		return nil, err
	}
	// Reading it once puts it in the page cache for whichever command comes first.
	file, err := os.Open(w.dump)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	w.size, err = io.Copy(io.Discard, file)
	return w, err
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
func (w *workload) expand(command string) (args []string, err error) {
	for word := range strings.FieldsSeq(command) {
		switch extension, compressed := strings.CutPrefix(word, "DUMP."); {
		case word == "RDBLENS":
			word = w.binary
		case word == "CHECK-RDB":
			word = testserver.CheckRDBPath(release)
		case word == "DUMP":
			word = w.dump
		case word == "KEY":
			word, err = w.biggestKey("set", "string")
		case strings.HasPrefix(word, "KEY."):
			word, err = w.biggestKey(strings.TrimPrefix(word, "KEY."))
		case word == "CAPTURE":
			word = filepath.Join(w.cache, fmt.Sprintf("monitor-%g-%d.txt", w.scale, w.seed))
			err = cached(word, w.capture)
		case compressed:
			word = w.dump + "." + extension
			err = cached(word, func(out *os.File) error {
				cmd := exec.Command(compressors[extension], "-c", w.dump)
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

// biggestKey names the biggest key of the first of the types that the dump has.
func (w *workload) biggestKey(types ...string) (string, error) {
	out, err := exec.Command(w.binary, "report", "-f", "json", "--top", "1", w.dump).Output()
	if err != nil {
		return "", fmt.Errorf("finding a key: %w", err)
	}
	var saved struct {
		Top map[string][]struct{ Key string }
	}
	if err := json.Unmarshal(out, &saved); err != nil {
		return "", err
	}
	for _, kind := range types {
		if keys := saved.Top[kind]; len(keys) > 0 {
			return keys[0].Key, nil
		}
	}
	return "", fmt.Errorf("the report lists no %s", strings.Join(types, " or "))
}

// capture records a real server's MONITOR output, for reads of which a few keys get most.
func (w *workload) capture(out *os.File) error {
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
	ids := rand.NewZipf(rand.New(rand.NewPCG(uint64(w.seed), 0)), 1.1, 1, 1_000_000)
	batch := make([][]any, 100)
	for done := 0; done < int(capturedCommands*w.scale); done += len(batch) {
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
