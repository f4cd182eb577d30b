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

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/analyze/savings"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/testserver"
	"github.com/rdblens/rdblens/keyname"
)

var (
	seed  = flag.Uint64("seed", 1, "of the data on which plans are carried out")
	scale = flag.Float64("scale", 0.5, "of that data; 1 is about 60 MiB")
)

// start has a server record idle times, and keeps its own statistics from growing.
func start(t *testing.T, release string, options testserver.Options) operator {
	options.Args = append(options.Args, "--maxmemory", "16gb", "--maxmemory-policy", "allkeys-lru")
	o := operator{t, testserver.New(t, release, options)}
	if !strings.HasPrefix(release, "redis-6.") {
		o.do("CONFIG", "SET", "latency-tracking", "no")
		o.do("DEBUG", "REPLYBUFFER", "RESIZING", 0) // or a reply may take 20 KB more
	}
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

// shards are one server, or the nodes of a cluster, which have equal ranges of slots.
type shards []operator

func startShards(t *testing.T, release string, count int, dumps ...[]byte) (all shards) {
	for i := range count {
		var options testserver.Options
		if count > 1 {
			options.Args = []string{"--cluster-enabled", "yes", "--cluster-require-full-coverage", "no"}
		}
		if dumps != nil {
			options.Dump = filepath.Join(t.TempDir(), "dump.rdb")
			require.NoError(t, os.WriteFile(options.Dump, dumps[i], 0o600))
		}
		all = append(all, start(t, release, options))
	}
	return all
}

func startCluster(t *testing.T, release string) shards {
	all := startShards(t, release, 3)
	for i, o := range all {
		command := []any{"CLUSTER", "ADDSLOTS"}
		for slot := range keyname.Slots {
			if slot*len(all)/keyname.Slots == i {
				command = append(command, slot)
			}
		}
		o.do(command...)
	}
	for _, o := range all {
		require.Eventually(t, func() bool { return strings.Contains(o.do("CLUSTER", "INFO").(string), "cluster_state:ok") }, time.Minute, 50*time.Millisecond)
	}
	return all
}

// run sends each command to the shard that has its key.
func (all shards) run(commands [][]any) {
	own, keyAt := make([][][]any, len(all)), map[any]int{"XGROUP": 2, "EVAL": 3, "XREADGROUP": 7}
	for _, command := range commands {
		slot, _ := keyname.Slot([]byte(command[max(keyAt[command[0]], 1)].(string)))
		i := slot * len(all) / keyname.Slots
		own[i] = append(own[i], command)
	}
	for i, o := range all {
		o.run(own[i])
	}
}

// empty removes all keys, and returns what they took.
func (all shards) empty() (bytes int64) {
	for _, o := range all {
		bytes += o.fall([]any{"FLUSHALL", "SYNC"})
	}
	return bytes
}

// write has the servers write an instance, and returns their dumps and what it takes before a restart.
func (all shards) write(in *instance) (dumps [][]byte, live int64) {
	all.run(in.commands)
	for _, o := range all {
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
		dumps = append(dumps, dump)
	}
	return dumps, all.empty()
}

// after returns what the dumps' data takes once steps have been taken and the result
// loaded. A reload stands in for a restart: another process would have another hash
// seed, and so write fields in another order, which alone can change the size of tables.
func (all shards) after(dumps [][]byte, steps ...savings.Step) int64 {
	for i, o := range all {
		require.NoError(o.t, os.WriteFile(o.DumpPath(), dumps[i], 0o600))
		o.do("DEBUG", "RELOAD", "NOSAVE")
	}
	// Deleting comes first and renaming last, so that each step finds its keys.
	order := []string{"leftovers", "cold", "trim", "compress", "dedupe", "bucket", "shorten", "config"}
	slices.SortStableFunc(steps, func(a, b savings.Step) int { return slices.Index(order, a.Measure) - slices.Index(order, b.Measure) })
	for i, step := range steps {
		hasDictionary := func(s savings.Step) bool { return s.DictionaryBytes > 0 && s.Subject == step.Subject }
		var commands [][]any
		for _, o := range all {
			if step.Measure != "compress" || !slices.ContainsFunc(steps[:i], hasDictionary) {
				commands = append(commands, o.commandsFor(&step)...)
			}
			for directive, value := range step.Settings {
				defer o.do("CONFIG", "SET", directive, texts(o.do("CONFIG", "GET", directive))[1])
				o.do("CONFIG", "SET", directive, value)
			}
		}
		all.run(commands)
	}
	for _, o := range all {
		o.do("DEBUG", "RELOAD")
	}
	return all.empty()
}

func planOf(t *testing.T, dumps [][]byte) *savings.Plan {
	planner := savings.NewPlanner()
	var merger analyze.Merger
	for i, dump := range dumps {
		sum, err := planner.Summarize(bytes.NewReader(dump), summary.DefaultSettings(), summary.Options{Name: fmt.Sprint(i), Parallel: true})
		require.NoError(t, err)
		require.NoError(t, merger.Add(sum))
	}
	plan, err := planner.Plan(merger.Summary(), savings.Options{})
	require.NoError(t, err)
	return plan
}

// verify carries out each step of an instance's plan alone, and then all together. It returns their measures.
func (all shards) verify(in *instance) (measures []string) {
	t := all[0].t
	dumps, live := all.write(in)
	plan, before := planOf(t, dumps), all.after(dumps)
	t.Logf("%d keys, %d sampled, %d KiB", plan.Keys, plan.SampledKeys, before>>10)
	compare := func(name string, predicted, measured int64) {
		t.Logf("| %-80s | %8d | %8d | %+5.1f%% |", name, predicted>>10, measured>>10, 100*float64(predicted-measured)/float64(measured))
		assert.InEpsilon(t, measured, predicted, 0.1, name)
	}
	var lossless, every []savings.Step
	for _, step := range plan.Steps {
		measured := live - before
		switch measures = append(measures, step.Measure); step.Measure {
		case "restart":
		case "upgrade":
			at := slices.IndexFunc(testserver.Releases, func(name string) bool { return strings.HasPrefix(name, step.Target) })
			measured = before - startShards(t, testserver.Releases[at], len(all), dumps...).empty()
		default:
			measured, every = before-all.after(dumps, step), append(every, step)
		}
		if step.InTotal {
			lossless = append(lossless, step)
		}
		compare(step.Title+" "+string(step.Subject), step.Bytes, measured)
		for _, prefix := range untouchable {
			assert.False(t, strings.HasPrefix(string(step.Subject), prefix), "%s %s", step.Title, step.Subject)
		}
	}
	compare("Total", plan.Total, before-all.after(dumps, lossless...))
	if len(every) > len(lossless) {
		compare("Total with deletions", plan.TotalWithDeletions, before-all.after(dumps, every...))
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
			assert.Subset(t, startShards(t, release, 1).verify(in), want)
		})
	}
}

func TestResultsInStreamsAreLeftovers(t *testing.T) {
	in := newInstance(*seed, *scale)
	in.add(in.copies)
	for range in.some(6000) {
		in.do("XADD", "rq:results:"+in.uuid(), "*", "type", 1, "worker_name", in.hex(32), "return_value", in.hex(in.between(20, 400)))
	}
	assert.Contains(t, startShards(t, "redis-7.2.11", 1).verify(in), "leftovers")
}

func TestTrimNeedsMinID(t *testing.T) {
	in := newInstance(*seed, *scale)
	in.add(in.streams)
	dumps, _ := startShards(t, "redis-6.2.6", 1).write(in)
	for target, want := range map[string]bool{"redis-6.0": false, "redis-6.2": true} {
		planner, settings := savings.NewPlanner(), summary.DefaultSettings()
		settings.Sizing.Target = target
		sum, err := planner.Summarize(bytes.NewReader(dumps[0]), settings, summary.Options{})
		require.NoError(t, err)
		plan, err := planner.Plan(sum, savings.Options{})
		require.NoError(t, err)
		assert.Equal(t, want, slices.ContainsFunc(plan.Steps, func(s savings.Step) bool { return s.Measure == "trim" }), target)
	}
}

func TestStepsOnTheSameKeysComeTrue(t *testing.T) {
	in := newInstance(*seed, *scale)
	in.add(in.overlaps)
	assert.Subset(t, startShards(t, "redis-7.2.11", 1).verify(in), []string{"config", "compress", "dedupe", "shorten"})
}

func TestPlansComeTrueInACluster(t *testing.T) {
	for _, release := range []string{"redis-6.2.6", "redis-8.8.0"} {
		t.Run(release, func(t *testing.T) {
			in := newInstance(*seed, *scale)
			in.add(in.smallStrings, in.documents, in.copies, in.collections, in.longNames, in.streams, in.decoys)
			assert.Subset(t, startCluster(t, release).verify(in), []string{"config", "compress", "dedupe", "bucket", "shorten", "cold", "trim"})
		})
	}
}
