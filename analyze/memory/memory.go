// Package memory says what keys that are in no dump would cost, to compare two ways of storing some data.
package memory

import (
	"github.com/rdblens/rdblens/analyze/summary"
	sizing "github.com/rdblens/rdblens/internal/memory"
	"github.com/rdblens/rdblens/parser"
)

type (
	// Options say which server to size keys for.
	Options = summary.Sizing
	// A Builder sizes one key as commands would build it. Give a string its length with
	// SetLength(bytes), or Add(*parser.Element) each element of a collection; then ask for its Size().
	Builder = sizing.Builder
	// Size is what a key costs: its Memory as MEMORY USAGE gives it, what is really Allocated, and its Encoding.
	Size = sizing.Size
	// A Resident is a key in a [Keyspace]: its DB, NameLen, Allocated bytes, and whether it HasTTL.
	Resident = sizing.Resident
)

// A Model is one release under one configuration. It is safe for concurrent use.
type Model struct{ model *sizing.Model }

// NewModel returns the model for the options, or without a target for the server that wrote a dump.
func NewModel(info *parser.Info, options Options) (*Model, error) {
	model, err := sizing.NewModel(info, options)
	if err != nil {
		return nil, err
	}
	return &Model{model}, nil
}

// NewBuilder starts an empty string, list, set, sorted set or hash, with the type and deadline of another key.
func (m *Model) NewBuilder(name []byte, like *parser.Entry) *Builder {
	return m.model.NewBuilder(name, like)
}

// A Keyspace adds up the keys of one server, and the tables that hold them.
type Keyspace struct{ keys *sizing.Keyspace }

// NewKeyspace returns an empty keyspace.
func (m *Model) NewKeyspace() *Keyspace { return &Keyspace{m.model.NewKeyspace()} }

// Add counts one or more keys that are like key.
func (k *Keyspace) Add(key *Resident, keys int64) { k.keys.Add(key, keys) }

// Restore returns the total so far.
func (k *Keyspace) Restore() summary.Restore { return k.keys.Restore() }
