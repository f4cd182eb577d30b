package capacity

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/aggregate"
	"github.com/rdblens/rdblens/internal/memory"
	"github.com/rdblens/rdblens/internal/wording"
	"github.com/rdblens/rdblens/keyname"
)

// Rules of thumb. A dump shows neither the rate of writes nor how fast the data grows.
const (
	growthPercent        = 20 // of what the data takes
	fragmentationPercent = 20 // of maxmemory
	forkPercent          = 50 // of maxmemory
	allocatorPercent     = 8  // of the data in an old report, which lacks the figure; the most that was measured
	systemBytes          = 512 << 20

	mebibyte = 1 << 20
	gibibyte = 1 << 30
)

// Machine suggests a size for the fullest server of a snapshot.
type Machine struct {
	// For names that server, if there are several.
	For string `json:"for,omitempty"`
	// MaxMemory is the sum of Within, rounded up to a MiB.
	MaxMemory int64       `json:"maxmemory"`
	Within    []Allowance `json:"within_maxmemory"`
	// RAM is MaxMemory and the sum of Beyond, rounded up to a GiB.
	RAM    int64       `json:"ram"`
	Beyond []Allowance `json:"beyond_maxmemory"`
	// Configured is the maxmemory of --config, if it sets one.
	Configured *ConfiguredLimit `json:"configured,omitempty"`

	allocatorNote string
}

// An Allowance is one item of a suggested size.
type Allowance struct {
	Item  string `json:"item"`
	Bytes int64  `json:"bytes"`
	Basis string `json:"basis"`
}

// A ConfiguredLimit sets a configuration's maxmemory against the restored server.
type ConfiguredLimit struct {
	MaxMemory int64  `json:"maxmemory"`
	Policy    string `json:"policy"`
	Used      int64  `json:"used"`           // straight after the restore, unless Live
	Live      bool   `json:"live,omitempty"` // Used is the dump's used-mem, since the data stays on its server or much of it has no size
	Fits      bool   `json:"fits"`
}

// newMachine sizes the server that needs the most.
func newMachine(s *analyze.Summary, sharding *Sharding) Machine {
	if sharding != nil {
		source := slices.MaxFunc(s.Sources, func(a, b aggregate.SourceSummary) int { return cmp.Compare(a.RestoreBytes, b.RestoreBytes) })
		name, data := fullestShard(s, source.Model, sharding.Even)
		source.Model.Cluster = true
		var live int64
		if s.Unsized() != "" && s.Settings.Filter.IsZero() {
			live = scale(s.UsedMemory(), fullestOf(sharding.Even).Memory, s.Totals.Memory)
		}
		return machineFor(s, name, source.Model, []Allowance{data}, live)
	}
	var machines []Machine
	for i := range s.Sources {
		source := &s.Sources[i].Source
		name, data := "", Allowance{"data", source.RestoreBytes, "the restore total"}
		if len(s.Sources) > 1 {
			name, data.Basis = keyname.Display(source.Name), "its restore total"
		}
		model, live, items := source.Model, liveMemory(s, source), []Allowance{data}
		if live == 0 && !model.Cluster && mayBeCluster(s) { // used-mem would include it
			slots := min(int64(len(s.Slots))/int64(len(s.Sources)), source.Keys)
			items = append(items, Allowance{"cluster mode", clusterOverhead(s, model, source.Keys, slots), "in case this is a cluster node"})
			model.Cluster = true
		}
		machines = append(machines, machineFor(s, name, model, items, live))
	}
	return slices.MaxFunc(machines, func(a, b Machine) int { return cmp.Compare(sumOf(a.Within), sumOf(b.Within)) })
}

// mayBeCluster reports whether dumps look like those of cluster nodes that are too old to say so.
func mayBeCluster(s *analyze.Summary) bool {
	const firstRDBWithSlots = 12
	evidence, _ := s.MissingSlots()
	return s.Settings.Sizing.Config == nil && (len(s.Sources) > 1 || evidence != "") &&
		s.Sources[0].RDBVersion < firstRDBWithSlots && len(s.Databases) == 1 && s.Databases[0].DB == 0
}

// clusterOverhead estimates what cluster mode adds to some of the keys.
func clusterOverhead(s *analyze.Summary, model summary.Model, keys, slots int64) int64 {
	return memory.ClusterOverhead(model.Name, keys, scale(s.Restore.Parts.KeyNames, keys, s.Totals.Keys), slots)
}

// liveMemory returns a dump's used-mem, or 0 if its keys move to another release or are only a part of the server's.
// Where much has no size, used-mem stands in on any release.
func liveMemory(s *analyze.Summary, source *summary.Source) int64 {
	wrote, _ := memory.ParseTarget(source.Server + "-" + source.Version) // an unknown release is no target
	if s.Settings.Filter.IsZero() && (s.Settings.Sizing.Target == "" || source.Model.Name == wrote || s.Unsized() != "") {
		return source.UsedMemory
	}
	return 0
}

// allocatorAllowance returns what the system's jemalloc would add to some of the data, unless the server is known not to use it.
func allocatorAllowance(s *analyze.Summary, data, live int64) (bytes int64, note string) {
	if bytes = scale(data, allocatorPercent, 100); s.Restore.OnSystemJemalloc > 0 {
		bytes = scale(s.Restore.OnSystemJemalloc-s.Restore.Bytes, data, s.Restore.Bytes)
	}
	switch {
	case s.Settings.Sizing.Allocator != "" || bytes == 0:
		return 0, ""
	case live > 0 && live < data+bytes:
		return 0, "The dump's used-mem is too low for the system's jemalloc. To move to a package of Debian or Ubuntu, pass " + wording.Say("Sizing.Allocator") + " system-jemalloc."
	}
	return bytes, "The dump does not show the server's allocator, so the machine allows for the system's jemalloc, as in the packages of Debian and Ubuntu. " +
		"Say which with " + wording.Say("Sizing.Allocator") + " bundled-jemalloc or system-jemalloc."
}

// machineFor sizes one server. Live is the used-mem of data that stays where it is, or 0.
func machineFor(s *analyze.Summary, name string, model summary.Model, data []Allowance, live int64) Machine {
	config := s.Settings.Sizing.Config
	footprint := memory.FootprintOf(model.Name, config, model.Cluster)
	m := Machine{For: name, Within: data}
	var padding int64
	if padding, m.allocatorNote = allocatorAllowance(s, data[0].Bytes, live); padding > 0 {
		m.Within = append(m.Within, Allowance{"allocator", padding, "what the system's jemalloc would add"})
	}
	restored := sumOf(m.Within) + footprint.Empty
	if overhead := live - restored - footprint.ReplBacklog; overhead > 0 {
		m.Within = append(m.Within, Allowance{"live overhead", overhead, "the rest of used_mem when the dump was saved"})
	}
	m.Within = append(m.Within,
		percentOf("growth and clients", growthPercent, sumOf(m.Within), "the above"),
		Allowance{"empty server", footprint.Empty, "with no keys or clients"},
		Allowance{"replication backlog", footprint.ReplBacklog, "repl-backlog-size"})
	m.MaxMemory = roundUp(sumOf(m.Within), mebibyte)

	replica := Allowance{"replica buffer", footprint.ReplicaBuffer, "client-output-buffer-limit, during a full sync"}
	if replica.Bytes == 0 || replica.Bytes > m.MaxMemory {
		replica.Bytes, replica.Basis = m.MaxMemory, "as much as maxmemory, during a full sync"
	}
	m.Beyond = []Allowance{
		percentOf("fragmentation", fragmentationPercent, m.MaxMemory, "maxmemory"),
		percentOf("fork", forkPercent, m.MaxMemory, "maxmemory, for pages that change during a save"),
		replica,
		{"operating system", systemBytes, "a fixed allowance"},
	}
	m.RAM = roundUp(m.MaxMemory+sumOf(m.Beyond), gibibyte)
	if used := max(restored, live); config != nil && config.MaxMemory > 0 {
		m.Configured = &ConfiguredLimit{config.MaxMemory, config.Policy, used, live > restored, used <= config.MaxMemory}
	}
	return m
}

// fullestShard estimates the restore total of a new shard from its share of the keys' memory.
func fullestShard(s *analyze.Summary, model summary.Model, shards []Shard) (name string, data Allowance) {
	fullest := fullestOf(shards)
	// What cluster mode adds goes by keys and slots instead.
	bytes := scale(s.Restore.Bytes-s.Restore.Parts.SlotTables, fullest.Memory, s.Totals.Memory)
	added := clusterOverhead(s, model, fullest.Keys, int64(len(s.Slots.Between(fullest.FirstSlot, fullest.LastSlot))))
	if model.Cluster { // the total is known
		added = scale(s.Restore.Parts.SlotTables, added, clusterOverhead(s, model, s.Totals.Keys, int64(len(s.Slots))))
	}
	name = fmt.Sprintf("slots %d-%d", fullest.FirstSlot, fullest.LastSlot)
	return name, Allowance{"data", bytes + added, "about its share of the restore total, in cluster mode"}
}

func scale(n, part, whole int64) int64 {
	return int64(float64(n) * float64(part) / float64(max(whole, 1)))
}

func percentOf(item string, percent, whole int64, what string) Allowance {
	return Allowance{item, scale(whole, percent, 100), fmt.Sprintf("%d%% of %s", percent, what)}
}

func sumOf(allowances []Allowance) (sum int64) {
	for _, allowance := range allowances {
		sum += allowance.Bytes
	}
	return sum
}

func roundUp(n, unit int64) int64 { return (n + unit - 1) / unit * unit }
