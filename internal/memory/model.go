package memory

import (
	"cmp"
	"strings"

	"github.com/rdblens/rdblens/analyze/redisconf"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/parser"
)

// configFor returns the configuration in force. Without one, a dump from a
// cluster node is taken to go to a cluster node.
func configFor(o summary.Sizing, info *parser.Info) redisconf.Config {
	if o.Config != nil {
		return *o.Config
	}
	config := redisconf.Default()
	config.Cluster = info.Cluster
	return config
}

// A Model is one release under one configuration. It is safe for concurrent use.
type Model struct {
	release
	config      redisconf.Config
	limits      redisconf.Limits
	hasConfig   bool
	packsTables bool // that fit the limits, as a load does
	allocator   string
	perDatabase int64 // the statistics that a cluster node keeps for each slot
	note        string
	// A field whose deadline is no later than this is not loaded.
	fieldCutoffMs int64

	// Costs by length, for the lengths that most strings have.
	elements    [shortLengths]cost
	members     [shortLengths]cost // of a sorted set, in 1/fraction bytes
	fields      [shortLengths]field
	inlinePairs [inlinePair + 1]cost
}

const (
	shortLengths = 256
	noLimit      = 1 << 60 // small enough to double
)

// NewModel returns the model for a dump whose header has been read.
func NewModel(info *parser.Info, opts summary.Sizing) (*Model, error) {
	r, note, err := chooseRelease(info, opts.Target)
	if err != nil {
		return nil, err
	}
	allocator, err := ParseAllocator(cmp.Or(opts.Allocator, summary.BundledJemalloc))
	if err != nil {
		return nil, err
	}
	m := &Model{
		release: *r, config: configFor(opts, info), limits: opts.Config.Limits(),
		hasConfig: opts.Config != nil, packsTables: opts.NamesServer(),
	}
	if allocator == summary.SystemJemalloc {
		m.quantum, m.allocator = systemQuantum, allocator
	}
	if !r.checked {
		note += " The model of " + Title(r.name) + " was never checked against a server."
	}
	if info.Bits == 32 && opts.Target == "" {
		note += " A 32-bit server wrote the dump, but sizes are those of a 64-bit one."
	}
	m.note = strings.TrimSpace(note)
	if level, ok := r.patchThatWrote(info); ok && opts.Target == "" && r.patch != nil {
		r.patch(&m.release, level)
	}
	if r.dropsDeadFields {
		m.fieldCutoffMs = 1000 * info.SavedAt
	}
	if m.config.Cluster = m.config.Cluster || opts.Cluster; !m.config.Cluster {
		m.perDatabase, m.cluster = m.cluster.perSlot, clusterLayout{}
	}
	if !info.Cluster || info.RDBVersion <= lastSharedRDB { // it has no slot records
		m.cluster.makesExpiryTables = false
	}
	// Under these policies each value needs an object of its own, to record its use in.
	if policy := m.config.Policy; m.config.MaxMemory > 0 && (strings.HasSuffix(policy, "-lru") || strings.HasSuffix(policy, "-lfu")) {
		m.sharesIntegers = false
	}
	for length := range int64(shortLengths) {
		m.elements[length], m.members[length] = m.elementCost(length), m.memberCost(length)
		m.fields[length] = m.fieldCost(length, false)
	}
	for size := range m.inlinePairs {
		m.inlinePairs[size] = m.allocation(int64(size), m.roundsHashEntries)
	}
	for i, limit := range m.limits {
		m.limits[i] = min(limit, noLimit)
	}
	return m, nil
}

// ModelTitle returns the model's name as people write it, with what sets it apart.
func ModelTitle(d summary.Model) string {
	title := Title(d.Name)
	if d.Cluster {
		title += " in cluster mode"
	}
	if d.Allocator == summary.SystemJemalloc {
		title += " with the system's jemalloc"
	}
	return title
}

// Describe names the model.
func (m *Model) Describe() summary.Model {
	cluster := m.config.Cluster
	return summary.Model{
		Name: m.name, Revision: revisions[m.name], Note: m.note, Cluster: cluster, Allocator: m.allocator,
		EmptyServer: FootprintOf(m.name, nil, cluster).Empty,
	}
}

// WriterSharesIntegers reports whether the release that wrote a dump can have keys share the objects of small integers.
func WriterSharesIntegers(info *parser.Info) bool {
	r, _, err := chooseRelease(info, "")
	return err == nil && r.sharesIntegers
}
