//go:build servers

package savings_test

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdblens/rdblens/analyze/savings"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/testserver"
)

var (
	seed  = flag.Uint64("seed", 1, "of the data on which plans are carried out")
	scale = flag.Float64("scale", 0.5, "of that data; 1 is about 60 MiB")
)

// serverArgs make a server record idle times, and keep its own statistics from growing.
var serverArgs = []string{"--maxmemory", "16gb", "--maxmemory-policy", "allkeys-lru", "--latency-tracking", "no"}

func start(t *testing.T, release string, options testserver.Options) operator {
	options.Args = append(options.Args, serverArgs...)
	o := operator{t, testserver.New(t, release, options)}
	o.do("DEBUG", "REPLYBUFFER", "RESIZING", 0) // or a reply may take 20 KB more
	return o
}

// fall returns by how much commands lower used_memory. One pipeline holds them and
// both readings, so that the server has no time to resize the client's buffers.
func (o operator) fall(commands ...[]any) int64 {
	info := [][]any{{"INFO", "memory"}}
	o.run(slices.Concat(info, info))
	replies := o.run(slices.Concat(info, commands, info))
	used := func(reply any) (n int64) {
		_, err := fmt.Sscanf(reply.(string), "# Memory\r\nused_memory:%d", &n)
		require.NoError(o.t, err)
		return n
	}
	return used(replies[0]) - used(replies[len(replies)-1])
}

// empty removes all keys, and returns what they took.
func (o operator) empty() int64 { return o.fall([]any{"FLUSHALL", "SYNC"}) }

// write has the server write an instance, and returns its dump and what it takes before a restart.
func (o operator) write(in *instance) (dump []byte, live int64) {
	o.run(in.commands)
	o.each(o.keys("upload:*"), func(name string) []any {
		const age = "redis.call('RESTORE', KEYS[1], 0, redis.call('DUMP', KEYS[1]), 'REPLACE', 'IDLETIME', ARGV[1])"
		return []any{"EVAL", age, 1, name, in.IntN(90)*86400 + 3600}
	})
	o.do("DEBUG", "RELOAD") // which leaves the carts as all that a restart can shrink
	o.do("DEBUG", "RELOAD")
	o.run(shrinking(o.keys("cart:*")))
	o.do("SAVE")
	dump, err := os.ReadFile(o.DumpPath())
	require.NoError(o.t, err)
	return dump, o.empty()
}

// after returns what a dump's data takes once steps have been taken and the result
// loaded. A reload stands in for a restart: another process would have another hash
// seed, and so write fields in another order, which alone can change the size of tables.
func (o operator) after(dump []byte, steps ...savings.Step) int64 {
	require.NoError(o.t, os.WriteFile(o.DumpPath(), dump, 0o600))
	o.do("DEBUG", "RELOAD", "NOSAVE")
	// Deleting comes first and renaming last, so that each step finds its keys.
	order := []string{"leftovers", "cold", "trim", "compress", "dedupe", "bucket", "shorten", "config"}
	slices.SortStableFunc(steps, func(a, b savings.Step) int { return slices.Index(order, a.Measure) - slices.Index(order, b.Measure) })
	var undo [][]any
	for i, step := range steps {
		hasDictionary := func(s savings.Step) bool { return s.DictionaryBytes > 0 && s.Subject == step.Subject }
		if step.Measure != "compress" || !slices.ContainsFunc(steps[:i], hasDictionary) {
			o.carryOut(&step)
		}
		for directive, value := range step.Settings {
			undo = append(undo, []any{"CONFIG", "SET", directive, texts(o.do("CONFIG", "GET", directive))[1]})
			o.do("CONFIG", "SET", directive, value)
		}
	}
	o.do("DEBUG", "RELOAD")
	defer o.run(undo)
	return o.empty()
}

func planOf(t *testing.T, dump []byte) *savings.Plan {
	planner := savings.NewPlanner()
	sum, err := planner.Summarize(bytes.NewReader(dump), summary.DefaultSettings(), summary.Options{Parallel: true})
	require.NoError(t, err)
	plan, err := planner.Plan(sum, savings.Options{})
	require.NoError(t, err)
	return plan
}

// verify carries out each step of an instance's plan alone, and then all together. It returns their measures.
func (o operator) verify(in *instance) (measures []string) {
	t := o.t
	dump, live := o.write(in)
	plan, before := planOf(t, dump), o.after(dump)
	t.Logf("%d keys, %d sampled, %d KiB", plan.Keys, plan.SampledKeys, before>>10)
	compare := func(name string, predicted, measured int64) {
		t.Logf("| %-80s | %8d | %8d | %+5.1f%% |", name, predicted>>10, measured>>10, 100*float64(predicted-measured)/float64(measured))
		assert.InEpsilon(t, measured, predicted, 0.1, name)
	}
	var lossless, all []savings.Step
	for _, step := range plan.Steps {
		measured := live - before
		switch measures = append(measures, step.Measure); step.Measure {
		case "restart":
		case "upgrade":
			at := slices.IndexFunc(testserver.Releases, func(name string) bool { return strings.HasPrefix(name, step.Target) })
			path := filepath.Join(t.TempDir(), "dump.rdb")
			require.NoError(t, os.WriteFile(path, dump, 0o600))
			measured = before - start(t, testserver.Releases[at], testserver.Options{Dump: path}).empty()
		default:
			measured, all = before-o.after(dump, step), append(all, step)
		}
		if step.InTotal {
			lossless = append(lossless, step)
		}
		compare(step.Title+" "+string(step.Subject), step.Bytes, measured)
		for _, prefix := range untouchable {
			assert.False(t, strings.HasPrefix(string(step.Subject), prefix), "%s %s", step.Title, step.Subject)
		}
	}
	compare("Total", plan.Total, before-o.after(dump, lossless...))
	if len(all) > len(lossless) {
		compare("Total with deletions", plan.TotalWithDeletions, before-o.after(dump, all...))
	}
	return measures
}

func TestPlansComeTrue(t *testing.T) {
	for _, release := range []string{"redis-7.2.11", "redis-8.8.0", "valkey-9.1.0"} {
		t.Run(release, func(t *testing.T) {
			in := newInstance(*seed, *scale)
			in.add(in.smallStrings, in.documents, in.copies, in.collections, in.longNames, in.jobs, in.streams, in.decoys)
			want := []string{"config", "compress", "dedupe", "bucket", "shorten", "restart", "leftovers", "cold", "trim"}
			if release == "redis-7.2.11" { // the others have none to move to
				want = append(want, "upgrade")
			}
			assert.Subset(t, start(t, release, testserver.Options{}).verify(in), want)
		})
	}
}

func TestStepsOnTheSameKeysComeTrue(t *testing.T) {
	in := newInstance(*seed, *scale)
	in.add(in.overlaps)
	assert.Subset(t, start(t, "redis-7.2.11", testserver.Options{}).verify(in), []string{"config", "compress", "dedupe", "shorten"})
}

func TestPlansComeTrueWithTablesForEachSlot(t *testing.T) {
	o := start(t, "redis-8.8.0", testserver.Options{Args: []string{"--cluster-enabled", "yes"}})
	o.do("CLUSTER", "ADDSLOTSRANGE", 0, 16383)
	require.Eventually(t, func() bool { return strings.Contains(o.do("CLUSTER", "INFO").(string), "cluster_state:ok") }, time.Minute, 50*time.Millisecond)
	in := newInstance(*seed, *scale)
	in.add(in.smallStrings, in.copies, in.decoys)
	assert.Subset(t, o.verify(in), []string{"bucket", "dedupe", "cold"})
}
