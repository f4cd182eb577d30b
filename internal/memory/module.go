package memory

import (
	"github.com/rdblens/rdblens/internal/module"
	"github.com/rdblens/rdblens/parser"
)

// NewDecoder returns a decoder that sizes module values for the model.
func (m *Model) NewDecoder() *module.Decoder { return module.NewDecoder(m.moduleServer()) }

func (r *release) moduleServer() module.Server {
	s, _ := parseSeries(r.name)
	return module.Server{Valkey: s.server == parser.ServerValkey, Release: module.Release(100*s.major + s.minor), Heap: moduleHeap{r}}
}

// ModuleRefusal says why the module of a release cannot load an encoding version of a type. It is empty for no target.
func ModuleRefusal(target, typeName string, version int) string {
	if releaseNamed(target) == nil {
		return ""
	}
	server := releaseNamed(target).moduleServer()
	return server.Refusal(typeName, version)
}

type moduleHeap struct{ *release }

func (h moduleHeap) SizeClass(bytes int64) int64   { return h.sizeClass(bytes) }
func (h moduleHeap) StringSize(length int64) int64 { return h.sdsSize(length) }

func (h moduleHeap) NewTree(hasValues bool) module.Tree {
	return &moduleTree{radixTree{release: h.release, isSet: !hasValues}}
}

type moduleTree struct{ radixTree }

func (t *moduleTree) Add(key []byte) { t.addName(key) }

func (t *moduleTree) Finish() (module.Cost, int64) {
	t.close()
	defer t.reset()
	return module.Cost{Bytes: t.blocks.real, Padding: t.blocks.padding}, t.nodes
}

func (s *Sizer) beginModule(e *parser.Entry) parser.Visitor {
	if s.decoder == nil {
		s.decoder = s.model.NewDecoder()
	}
	s.decoder.Begin(e.Key)
	return s.decoder
}

// finishModule also gives the entry its count of elements, which the parser cannot know.
func (s *Sizer) finishModule(e *parser.Entry, size *Size) cost {
	value, sized := s.decoder.Result()
	if value == nil {
		s.decoder.Begin(nil)
		size.Rough = true
		return exact(e.Offset + e.Disk - e.ValueOffset)
	}
	if m := s.model; m.hidesModuleObject {
		sized.Reported -= m.key(e).reported
	} else if m.keyLayout != keyInObject || m.hidesName { // these report the module's answer in place of the object
		sized.Reported -= objectSize
	}
	e.Elements = sized.Elements
	return cost{sized.Reported, sized.Allocated.Bytes, sized.Allocated.Padding}
}

// KeepShared notes that the server keeps the module value that was sized last.
// What it may share with others is gathered until [Keyspace.TakeShared].
func (s *Sizer) KeepShared() { s.shared.Merge(s.decoder.Shared()) }

// TakeShared follows the Add of the keys that a Sizer has kept, which are all of one database.
func (k *Keyspace) TakeShared(s *Sizer) {
	if s == nil || s.decoder == nil || k.current == nil {
		return
	}
	counted := s.shared.Counted()
	k.current.allocated, k.padding = k.current.allocated-counted.Bytes, k.padding-counted.Padding
	k.shared.Merge(&s.shared)
}
