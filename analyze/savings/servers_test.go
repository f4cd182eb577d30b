//go:build servers

package savings_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdblens/rdblens/analyze/savings"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/testserver"
)

var (
	seed  = flag.Uint64("seed", 1, "of the data on which plans are carried out")
	scale = flag.Float64("scale", 1, "of that data; 1 is about 55 MiB")
)

// serverArgs make a server record idle times, and keep its own statistics from growing.
var serverArgs = []string{"--maxmemory", "16gb", "--maxmemory-policy", "allkeys-lru", "--latency-tracking", "no"}

// A trial is one dump, and the release on which its plan is carried out.
type trial struct {
	t             *testing.T
	release, dump string
}

func start(t *testing.T, release, dump string, args ...string) operator {
	return operator{t, testserver.New(t, release, testserver.Options{Dump: dump, Args: slices.Concat(serverArgs, args)})}
}

func (o operator) usedMemory() int64 {
	info, err := o.Info()
	require.NoError(o.t, err)
	used, err := strconv.ParseInt(info["used_memory"], 10, 64)
	require.NoError(o.t, err)
	return used
}

// save ends the server, and returns its dump.
func (o operator) save() string {
	defer o.Close()
	path := filepath.Join(o.t.TempDir(), "dump.rdb")
	require.NoError(o.t, o.SaveTo(path))
	return path
}

// loaded returns what a dump adds to the used_memory of an empty server.
func loaded(t *testing.T, release, dump string, args ...string) int64 {
	empty, full := start(t, release, "", args...), start(t, release, dump, args...)
	defer empty.Close()
	defer full.Close()
	return full.usedMemory() - empty.usedMemory()
}

// after returns the same once steps have been taken.
func (tr trial) after(steps ...savings.Step) int64 {
	o := start(tr.t, tr.release, tr.dump)
	var args []string
	// Deleting comes first and renaming last, so that each step finds its keys.
	order := []string{"leftovers", "cold", "trim", "compress", "dedupe", "bucket", "shorten", "config"}
	slices.SortStableFunc(steps, func(a, b savings.Step) int { return slices.Index(order, a.Measure) - slices.Index(order, b.Measure) })
	for i, step := range steps {
		if slices.ContainsFunc(steps[:i], func(s savings.Step) bool {
			return s.DictionaryBytes > 0 && s.Subject == step.Subject && step.Measure == "compress"
		}) {
			continue
		}
		o.carryOut(&step)
		for directive, value := range step.Settings {
			args = append(args, "--"+directive, fmt.Sprint(value))
		}
	}
	return loaded(tr.t, tr.release, o.save(), args...)
}

// write has a server write the instance, and returns by how much a restart shrank it.
func (tr *trial) write() (restart int64) {
	in, o := newInstance(*seed, *scale), start(tr.t, tr.release, "")
	o.run(in.commands)
	o.each(o.keys("upload:*"), func(name string) []any {
		const age = "redis.call('RESTORE', KEYS[1], 0, redis.call('DUMP', KEYS[1]), 'REPLACE', 'IDLETIME', ARGV[1])"
		return []any{"EVAL", age, 1, name, in.IntN(90)*86400 + 3600}
	})
	o = start(tr.t, tr.release, o.save())
	fresh := o.usedMemory()
	o.run(shrinking(o.keys("cart:*")))
	restart = o.usedMemory() - fresh
	tr.dump = o.save()
	return restart
}

func (tr trial) plan() *savings.Plan {
	file, err := os.Open(tr.dump)
	require.NoError(tr.t, err)
	defer file.Close()
	planner := savings.NewPlanner()
	sum, err := planner.Summarize(file, summary.DefaultSettings(), summary.Options{Parallel: true})
	require.NoError(tr.t, err)
	plan, err := planner.Plan(sum, savings.Options{})
	require.NoError(tr.t, err)
	return plan
}

func TestPlansComeTrue(t *testing.T) {
	for _, release := range []string{"redis-7.2.11", "redis-8.8.0", "valkey-9.1.0"} {
		t.Run(release, func(t *testing.T) {
			tr := trial{t: t, release: release}
			restart := tr.write()
			plan, before := tr.plan(), loaded(t, release, tr.dump)
			t.Logf("%d keys, %d sampled, %d bytes", plan.Keys, plan.SampledKeys, before)
			compare := func(name string, predicted, measured int64) {
				t.Logf("| %-90s | %8d | %8d | %+5.1f%% |", name, predicted>>10, measured>>10, 100*float64(predicted-measured)/float64(measured))
				assert.InEpsilon(t, measured, predicted, 0.1, name)
			}
			var lossless, all []savings.Step
			missing := map[string]bool{
				"config": true, "compress": true, "dedupe": true, "bucket": true, "shorten": true, "restart": true,
				"leftovers": true, "cold": true, "trim": true, "upgrade": release == "redis-7.2.11",
			}
			for _, step := range plan.Steps {
				measured := restart
				switch step.Measure {
				case "restart":
				case "upgrade":
					at := slices.IndexFunc(testserver.Releases, func(name string) bool { return strings.HasPrefix(name, step.Target) })
					measured = before - loaded(t, testserver.Releases[at], tr.dump)
				default:
					measured, all = before-tr.after(step), append(all, step)
				}
				if step.InTotal {
					lossless = append(lossless, step)
				}
				compare(step.Title+" "+string(step.Subject), step.Bytes, measured)
				missing[step.Measure] = false
				for _, prefix := range untouchable {
					assert.False(t, strings.HasPrefix(string(step.Subject), prefix), "%s %s", step.Title, step.Subject)
				}
			}
			compare("Total", plan.Total, before-tr.after(lossless...))
			compare("Total with deletions", plan.TotalWithDeletions, before-tr.after(all...))
			for measure, isMissing := range missing {
				assert.False(t, isMissing, "no step of %s", measure)
			}
		})
	}
}
