package scan

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/require"

	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/fixtures"
	"github.com/rdblens/rdblens/internal/testdump"
	"github.com/rdblens/rdblens/parser"
)

// An outcome is all that a reading of a dump shows.
type outcome struct {
	Keys     []summary.Key
	Err      string
	KeysRead int64
}

func (o *outcome) add(k *summary.Key) {
	o.Keys = append(o.Keys, summary.Key{})
	o.Keys[len(o.Keys)-1].CopyFrom(k)
}

func newScanner(t testing.TB, src io.Reader, filter summary.Filter, readAhead bool) *Scanner {
	settings := summary.DefaultSettings()
	settings.Filter = filter
	s, err := NewScanner(src, settings, parser.Options{ReadAhead: readAhead})
	require.NoError(t, err)
	t.Cleanup(s.Close)
	return s
}

func oneByOne(t testing.TB, dump []byte, filter summary.Filter) (o outcome) {
	s := newScanner(t, bytes.NewReader(dump), filter, false)
	var key summary.Key
	err := s.Next(&key)
	for ; err == nil; err = s.Next(&key) {
		o.add(&key)
	}
	if o.KeysRead = s.keysRead; err != io.EOF { //nolint:errorlint // Only io.EOF itself is a verified end.
		o.Err = err.Error()
	}
	return o
}

func inBatches(t testing.TB, src io.Reader, filter summary.Filter, workers int) (o outcome, sizes []int, info parser.Info) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(workers))
	s := newScanner(t, src, filter, workers > 1)
	err := s.Run(workers > 1, func() []Collector {
		return []Collector{&Sink{Take: func(keys []summary.Key, _ []byte) {
			sizes = append(sizes, len(keys))
			for i := range keys {
				o.add(&keys[i])
			}
		}}}
	})
	if o.KeysRead = s.keysRead; err != nil {
		o.Err = err.Error()
	}
	return o, sizes, *s.Info()
}

func requireSameEitherWay(t testing.TB, dump []byte, filter summary.Filter) {
	want := oneByOne(t, dump, filter)
	alone, sizes, info := inBatches(t, iotest.HalfReader(bytes.NewReader(dump)), filter, 1)
	require.Equal(t, want, alone)
	for _, workers := range []int{2, 5} { // two read ahead only inside huge values
		shared, sharedSizes, sharedInfo := inBatches(t, bytes.NewReader(dump), filter, workers)
		require.Equal(t, want, shared)
		require.Equal(t, sizes, sharedSizes)
		require.Equal(t, info, sharedInfo)
	}
}

func readFixture(t testing.TB, name string) []byte {
	dump, err := os.ReadFile(fixtures.Path(name))
	require.NoError(t, err)
	return dump
}

// mixedKeys has every form of prefix and length, values that straddle chunks, and values too large for a run.
func mixedKeys() []byte {
	random, b := rand.New(rand.NewPCG(1, 2)), testdump.New()
	for i := range 12_000 {
		switch random.IntN(3000) {
		case 0:
			b.DB(i)
		case 1:
			b.String(fmt.Sprint("large:", i), random.IntN(1_400_000))
		case 2:
			b.Aux("slot-info", "1,2,3")
		}
		if random.IntN(2) == 0 {
			b.TTL(int64(random.IntN(3)-1) << random.IntN(31))
		}
		if use := random.IntN(4); use == 0 {
			b.Freq(random.IntN(256))
		} else if use == 1 {
			b.Idle(random.IntN(1 << random.IntN(31)))
		}
		switch name := fmt.Sprint(strings.Repeat("n", random.IntN(1<<random.IntN(9))), i); random.IntN(5) {
		case 0:
			b.Int(name, (random.Int32N(40_000)-2000)>>random.IntN(8))
		case 1:
			b.Text(name, fmt.Sprint((random.Int64()-1<<62)>>random.IntN(64)))
		case 2:
			b.Hash(name, 1+random.IntN(4))
		default:
			b.String(name, random.IntN(1<<random.IntN(10)))
		}
	}
	return b.Bytes()
}

func TestRunGivesWhatNextGives(t *testing.T) {
	dumps := [][]byte{mixedKeys(), readFixture(t, "demo.rdb"), readFixture(t, "odd-keys.rdb"), readFixture(t, "cluster/shard0.rdb")}
	types, _ := filepath.Glob(fixtures.Path("types/*.rdb"))
	for _, path := range types {
		dumps = append(dumps, readFixture(t, "types/"+filepath.Base(path)))
	}
	for _, dump := range dumps {
		requireSameEitherWay(t, dump, summary.Filter{})
		requireSameEitherWay(t, dump, summary.Filter{Match: []string{"*1*"}, MinMemory: 80})
	}
}

func TestReadingAheadStartsAndStops(t *testing.T) {
	b := testdump.New()
	for round := range 4 {
		b.String(fmt.Sprint("huge:", round), (2+round)<<20)
		for i := range 1000 << round {
			b.String(fmt.Sprint(round, ":", i), 800)
		}
	}
	requireSameEitherWay(t, b.String("last", 2<<20).Bytes(), summary.Filter{})
}

func TestDamageShowsAlikeOnAnyNumberOfWorkers(t *testing.T) {
	random, whole := rand.New(rand.NewPCG(3, 4)), readFixture(t, "demo.rdb")
	for range 12 {
		dump := bytes.Clone(whole)
		for range 40 {
			dump[len(dump)/2+random.IntN(len(dump)/2)] ^= 1 << random.IntN(8)
		}
		requireSameEitherWay(t, dump, summary.Filter{})
		requireSameEitherWay(t, whole[:random.IntN(len(whole))], summary.Filter{})
	}
}

func FuzzRun(f *testing.F) {
	for _, name := range []string{"odd-keys.rdb", "lru.rdb", "types/redis-6.2.6.rdb", "types/redis-8.8.0.rdb"} {
		f.Add(readFixture(f, name))
	}
	f.Fuzz(func(t *testing.T, dump []byte) {
		got, _, _ := inBatches(t, bytes.NewReader(dump), summary.Filter{}, 1)
		want := oneByOne(t, dump, summary.Filter{})
		if got.Err != "" && got.Err != want.Err { // the preview of a key that is read alone may find damage sooner
			require.LessOrEqual(t, len(got.Keys), len(want.Keys))
			require.Regexp(t, "^(corrupt|unsupported|over a limit|cut short)", got.Err)
			return
		}
		require.Equal(t, want, got)
	})
}

// previews lists the start of every value.
type previews map[string]string

type previewPart struct{ previews }

func (previews) Part() Part { return &previewPart{} }

func (p *previewPart) Add(b *Batch) {
	p.previews = previews{}
	for i, k := range b.Keys {
		preview := b.Preview(i)
		p.previews[string(k.Name)] = fmt.Sprintf("%s, %d elements", preview.Text, len(preview.Elements))
	}
}

func (p previews) Merge(part Part) {
	for name, preview := range part.(*previewPart).previews {
		p[name] = preview
	}
}

func TestPreviewsOfSmallAndHugeValues(t *testing.T) {
	long := strings.Repeat("0123456789", 120_000)
	dump := testdump.New().Text("first", "a").Text("left out", "b").Text("small", "c").Int("int", -7).
		Text("huge", long).Text("long", long[:300]).Hash("few", 3).Hash("many", 200_000).Hash("some", 20).Bytes()
	got := previews{}
	s := newScanner(t, bytes.NewReader(dump), summary.Filter{Exclude: []string{"left*"}}, false)
	require.NoError(t, s.Run(false, func() []Collector { return []Collector{got} }))
	cut := long[:PreviewBytes] + ", 0 elements"
	require.Equal(t, previews{
		"first": "a, 0 elements", "small": "c, 0 elements", "int": "-7, 0 elements", "huge": cut, "long": cut,
		"few": ", 3 elements", "many": ", 32 elements", "some": ", 20 elements",
	}, got)
}
