package memory

import (
	"strings"

	"github.com/rdblens/rdblens/parser"
)

// Options say which server to size keys for. With neither field set, that is the
// server that wrote the dump, and each key keeps the encoding that the file shows.
// Otherwise keys are sized as the server holds them after loading the dump.
type Options struct {
	Target string  `json:"target,omitempty"`
	Config *Config `json:"config,omitempty"`
}

// Equal reports whether two sets of options give the same sizes and verdicts.
func (o Options) Equal(other Options) bool {
	if o.Config == nil || other.Config == nil {
		return o == other
	}
	return o.Target == other.Target && *o.Config == *other.Config
}

func (o Options) reencodes() bool { return o != Options{} }

// configFor returns the configuration in force. Without one, a dump from a
// cluster node is taken to go to a cluster node.
func (o Options) configFor(info *parser.Info) Config {
	if o.Config != nil {
		return *o.Config
	}
	config := DefaultConfig()
	config.Cluster = info.Cluster
	return config
}

// A Model is one release under one configuration. It is safe for concurrent use.
type Model struct {
	release
	config    Config
	limits    [SettingCount]int64
	reencodes bool
	note      string
	// A field whose deadline is no later than this is not loaded.
	fieldCutoffMs int64

	// Costs by length, for the lengths that most strings have.
	elements    [shortLengths]cost
	members     [shortLengths]cost // of a sorted set, in 1/fraction bytes
	fields      [shortLengths]field
	keys        [2][shortLengths]cost
	inlinePairs [inlinePair + 1]cost
}

const (
	shortLengths = 256
	noLimit      = 1 << 60 // small enough to double
)

// NewModel returns the model for a dump whose header has been read.
func NewModel(info *parser.Info, opts Options) (*Model, error) {
	r, note, err := chooseRelease(info, opts.Target)
	if err != nil {
		return nil, err
	}
	m := &Model{release: *r, config: opts.configFor(info), reencodes: opts.reencodes()}
	if !r.checked {
		note += " The model of " + Title(r.name) + " was never checked against a server."
	}
	if info.Bits == 32 && opts.Target == "" {
		note += " A 32-bit server wrote the dump, but sizes are those of a 64-bit one."
	}
	m.note = strings.TrimSpace(note)
	if patch, ok := r.patchThatWrote(info); ok && opts.Target == "" && r.stream.roundsNodesFrom > 0 {
		m.stream.roundsNodes = patch >= r.stream.roundsNodesFrom
	}
	if m.reencodes && r.dropsDeadFields {
		m.fieldCutoffMs = 1000 * info.SavedAt
	}
	if !m.config.Cluster {
		m.cluster = clusterLayout{}
	}
	if !info.Cluster {
		m.cluster.makesExpiryTables = false
	}
	if m.config.evictsByUse() {
		m.sharesIntegers = false
	}
	for length := range int64(shortLengths) {
		m.elements[length], m.members[length] = m.elementCost(length), m.memberCost(length)
		m.fields[length] = m.fieldCost(length, false)
		m.keys[0][length], m.keys[1][length] = m.keyCost(length, false), m.keyCost(length, true)
	}
	for size := range m.inlinePairs {
		m.inlinePairs[size] = allocation(int64(size), m.roundsHashEntries)
	}
	for s := range m.limits {
		m.limits[s] = min(m.config.Value(Setting(s)), noLimit)
	}
	return m, nil
}

// A Description names a model for a report.
type Description struct {
	Name string `json:"name"`
	// Note says why sizes deserve less trust than usual, if they do.
	Note    string `json:"note,omitempty"`
	Cluster bool   `json:"cluster,omitempty"`
	// EmptyServer is about the used_memory of this server with no keys.
	EmptyServer int64 `json:"empty_server_bytes"`
}

// Describe names the model.
func (m *Model) Describe() Description {
	cluster := m.config.Cluster
	return Description{Name: m.name, Note: m.note, Cluster: cluster, EmptyServer: FootprintOf(m.name, nil, cluster).Empty}
}
