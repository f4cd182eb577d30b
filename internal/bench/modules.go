package main

import (
	"bufio"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"time"

	"github.com/rdblens/rdblens/internal/arith"
	"github.com/rdblens/rdblens/internal/crc64"
	"github.com/rdblens/rdblens/internal/testserver"
	"github.com/rdblens/rdblens/parser"
)

// moduleRelease has vector sets, and its JSON is the dearest to size: text, whose arrays of numbers are packed.
const moduleRelease = "redis-8.6.2"

// A moduleWorkload is a dump of module values, which redis-check-rdb only skips. So it has a baseline of its own.
type moduleWorkload struct {
	name, about, against string
	count                int
	write                func(out *os.File, random *rand.Rand, count int) error
	baseline             func(path string, random *rand.Rand, count int) (time.Duration, error)
}

var moduleWorkloads = []moduleWorkload{
	{"vectors", "of 128 dimensions, in 8 sets", "the server's load", 400_000, writeVectors, timeLoad},
	{"documents", "orders, events and embeddings", "`json.Valid`", 200_000, writeDocuments, timeValid},
}

// moduleTable times report on those workloads, and returns the table.
func (c config) moduleTable() (string, error) {
	var rows [][]string
	for _, w := range moduleWorkloads {
		if c.only != nil && !c.only.MatchString(w.name+" "+report) {
			continue
		}
		count, random := max(int(float64(w.count)*c.scale), 8), func() *rand.Rand { return rand.New(rand.NewPCG(uint64(c.seed), 0)) }
		path := filepath.Join(c.cache, fmt.Sprintf("%s-%d-%d.rdb", w.name, count, c.seed))
		if err := cached(path, func(out *os.File) error { return w.write(out, random(), count) }); err != nil {
			return "", err
		}
		own, baselines := &result{args: []string{c.binary, report, path}}, []time.Duration{}
		for range c.runs {
			took, err := w.baseline(path, random(), count)
			if err := errors.Join(err, own.runOnce(path)); err != nil {
				return "", err
			}
			baselines = append(baselines, took)
		}
		file, err := os.Stat(path)
		if err != nil {
			return "", err
		}
		rows = append(rows, []string{
			w.name + ", " + formatBytes(file.Size()), fmt.Sprint(count, " ", w.about), w.against, formatTime(arith.Median(baselines)), formatTime(own.median()),
			fmt.Sprintf("%.1fx", arith.Median(baselines).Seconds()/own.median().Seconds()), formatTime(arith.Median(own.cpu)), formatPeak(own.peak, inheritedPeak()),
		})
	}
	return markdown(3, []string{"Workload", "Values", "Baseline", "Its time", "`rdblens report`", "Speed", "CPU", "Peak RSS"}, rows), nil
}

// fillServer starts a server, and sends it so many commands.
func fillServer(count int, command func(i int) []any) (*testserver.Server, error) {
	server, err := testserver.Start(moduleRelease, testserver.Options{})
	var pending [][]any
	for i := 0; i < count && err == nil; i++ {
		if pending = append(pending, command(i)); len(pending) == 500 || i == count-1 {
			if _, err = server.Pipeline(pending); err != nil {
				server.Close()
			}
			pending = pending[:0]
		}
	}
	return server, err
}

// writeVectors builds one set and copies it, since building a graph takes minutes.
func writeVectors(out *os.File, random *rand.Rand, count int) error {
	const sets, dimension = 8, 128
	server, err := fillServer(count/sets, func(i int) []any {
		var vector []byte
		for range dimension {
			vector = binary.LittleEndian.AppendUint32(vector, math.Float32bits(float32(random.NormFloat64())))
		}
		return []any{"VADD", "vectors:0", "FP32", vector, fmt.Sprint("product:", i), "EF", 32, "SETATTR", fmt.Sprintf(`{"price":%d}`, random.IntN(1000))}
	})
	if err != nil {
		return err
	}
	defer server.Close()
	payload, err := server.Text("DUMP", "vectors:0")
	for i := 1; i < sets && err == nil; i++ {
		_, err = server.Do("RESTORE", fmt.Sprint("vectors:", i), 0, payload)
	}
	return errors.Join(err, server.SaveTo(out.Name()))
}

// timeLoad returns how long the server says that it took to load a dump.
func timeLoad(path string, _ *rand.Rand, _ int) (time.Duration, error) {
	server, err := testserver.Start(moduleRelease, testserver.Options{Dump: path})
	if err != nil {
		return 0, err
	}
	defer server.Close()
	seconds := regexp.MustCompile(`DB loaded from disk: ([\d.]+)`).FindStringSubmatch(server.Log())
	if seconds == nil {
		return 0, errors.New("the server did not log its load")
	}
	return time.ParseDuration(seconds[1] + "s")
}

func appendDocument(b []byte, random *rand.Rand) []byte {
	words := [...]string{"linen", "walnut", "kettle", "lamp", "café", `12\" vinyl`, "wool blanket", "cast iron pan"}
	word := func() string { return words[random.IntN(len(words))] }
	b = fmt.Appendf(b, `{"id":"%016x","created_at":%d,"customer":{"email":"user%d@example.com","verified":%t,"referrer":null},`,
		random.Uint64(), 1_700_000_000+random.IntN(1e8), random.IntN(1e6), random.IntN(2) == 0)
	switch roll := random.IntN(10); {
	case roll == 0:
		b = append(b, `"embedding":[`...)
		for range 128 {
			b = append(strconv.AppendFloat(b, float64(float32(random.NormFloat64())), 'f', -1, 64), ',')
		}
	case roll < 5:
		b = append(b, `"events":[`...)
		for range 1 + random.IntN(20) {
			b = fmt.Appendf(b, `[%d,"%s",%d],`, random.IntN(1e9), word(), random.IntN(300))
		}
	default:
		b = append(b, `"items":[`...)
		for range 1 + random.IntN(12) {
			b = fmt.Appendf(b, `{"sku":"SKU-%06d","description":"%s with %s","quantity":%d,"unit_price":%d.99,"tags":["%s","%s"]},`,
				random.IntN(1e5), word(), word(), 1+random.IntN(5), random.IntN(200), word(), word())
		}
	}
	return append(b[:len(b)-1], "]}"...)
}

// writeDocuments has a server compress the documents as strings, and then makes each the one item of a
// module's value, as RedisJSON does. So the module need not be installed.
func writeDocuments(out *os.File, random *rand.Rand, count int) error {
	const opening = "\x81\x45\xe2\x52\x38\xdf\x91\x2c\x03\x05" // ReJSON-RL, version 3; a string follows
	server, err := fillServer(count, func(i int) []any { return []any{"SET", fmt.Sprint("order:", i), appendDocument(nil, random)} })
	if err != nil {
		return err
	}
	defer server.Close()
	if _, err := server.Do("SAVE"); err != nil {
		return err
	}
	file, err := os.Open(server.DumpPath())
	if err != nil {
		return err
	}
	defer file.Close()
	var crc uint64
	var at int64
	buffered := bufio.NewWriter(out)
	write := func(data []byte) {
		crc = crc64.Update(crc, data)
		_, _ = buffered.Write(data) // its error sticks
	}
	for r := parser.NewReader(file); ; {
		e, err := r.Next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
		record := make([]byte, e.Offset+e.Disk-at)
		if _, err := file.ReadAt(record, at); err != nil {
			return err
		}
		record[e.Offset-at] = byte(parser.LayoutModule)
		write(record[:e.ValueOffset-at])
		write([]byte(opening))
		write(append(record[e.ValueOffset-at:], byte(parser.ItemEnd)))
		at = e.Offset + e.Disk
	}
	write([]byte{parser.OpEnd})
	write(binary.LittleEndian.AppendUint64(nil, crc))
	return buffered.Flush()
}

// timeValid times the standard library's check alone, on each document while it is in the cache.
func timeValid(_ string, random *rand.Rand, count int) (took time.Duration, err error) {
	var document []byte
	for range count {
		document = appendDocument(document[:0], random)
		start := time.Now()
		if !json.Valid(document) {
			return 0, fmt.Errorf("not JSON: %s", document)
		}
		took += time.Since(start)
	}
	return took, nil
}
