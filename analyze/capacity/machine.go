package capacity

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/rdblens/rdblens/analyze/memory"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/keyname"
)

// Rules of thumb. A dump shows neither the rate of writes nor how fast the data grows.
const (
	growthPercent        = 20 // of the data
	fragmentationPercent = 20 // of maxmemory
	forkPercent          = 50 // of maxmemory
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
	Used      int64  `json:"used"` // straight after the restore
	Fits      bool   `json:"fits"`
}

func newMachine(s *summary.Summary, sharding *Sharding) (m Machine) {
	source := slices.MaxFunc(s.Sources, func(a, b summary.SourceSummary) int { return cmp.Compare(a.RestoreBytes, b.RestoreBytes) })
	config := s.Settings.Sizing.Config
	footprint := memory.FootprintOf(source.Model.Name, config, source.Model.Cluster || sharding != nil)
	data := Allowance{"data", source.RestoreBytes, "the restore total"}
	if sharding != nil {
		m.For, data = fullestShard(s, source.Model, sharding.Even)
	} else if len(s.Sources) > 1 {
		m.For, data.Basis = keyname.Display(source.Name), "its restore total"
	}
	m.Within = []Allowance{
		data,
		{"empty server", footprint.Empty, "with no keys or clients"},
		{"replication backlog", footprint.ReplBacklog, "repl-backlog-size"},
	}
	if live := source.UsedMemory - sumOf(m.Within); live > 0 && sharding == nil && s.IsWholeServer() {
		m.Within = append(m.Within, Allowance{"live overhead", live, "the rest of used_mem when the dump was saved"})
	}
	m.Within = append(m.Within, percentOf("growth and clients", growthPercent, data.Bytes, "the data"))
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
	if used := data.Bytes + footprint.Empty; config != nil && config.MaxMemory > 0 {
		m.Configured = &ConfiguredLimit{config.MaxMemory, config.Policy, used, used <= config.MaxMemory}
	}
	return m
}

// fullestShard estimates the restore total of a new shard from its share of the keys' memory.
func fullestShard(s *summary.Summary, model memory.Description, shards []Shard) (name string, data Allowance) {
	fullest := fullestOf(shards)
	bytes := scale(s.Restore.Bytes, fullest.Memory, s.Totals.Memory)
	if !model.Cluster {
		names := scale(s.Restore.Parts.KeyNames, fullest.Keys, s.Totals.Keys)
		bytes += memory.ClusterOverhead(model.Name, fullest.Keys, names, int64(len(s.Slots.Between(fullest.FirstSlot, fullest.LastSlot))))
	}
	name = fmt.Sprintf("slots %d-%d", fullest.FirstSlot, fullest.LastSlot)
	return name, Allowance{"data", bytes, "about its share of the restore total, in cluster mode"}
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
