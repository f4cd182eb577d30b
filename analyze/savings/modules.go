package savings

import (
	"fmt"

	"github.com/rdblens/rdblens/internal/memory"
	"github.com/rdblens/rdblens/internal/module"
	"github.com/rdblens/rdblens/parser"
)

// Each of these makes a module's value again, in a tighter form.
var (
	quantize = rebuilding[*module.VectorSet]("quantize", Step{
		DeletesData: true,
		Title:       "Quantize the vectors of",
		How: "Add each element to a new set with VADD and Q8 in place of NOQUANT, keeping its attributes and M, and RENAME that over the old one. " +
			"A set made with REDUCE needs that again, with the original vectors: VEMB gives only reduced ones. Change the application's VADD too.",
		Cost: "Each component keeps 8 bits, so searches miss a few neighbours and VEMB no longer returns the exact vector. Keep the originals elsewhere.",
	})
	resizeFilter = rebuilding[*module.Filter]("resize-filter", Step{
		Title: "Reserve less for the filters of",
		How: fmt.Sprintf("These are under a tenth full. Make each again with BF.RESERVE or CF.RESERVE, at the same error rate, for twice its items or %d, "+
			"and add the items from their source.", module.LeastCapacity),
		Cost: "A filter cannot list its items, so this needs their source. It is no gain if they are yet to fill: " +
			"one that outgrows its capacity gets slower and less exact, or refuses items if it may not scale.",
	})
	compressSeries = rebuilding[*module.Series]("compress-series", Step{
		Title: "Compress the time series of",
		How: "Create each again with ENCODING COMPRESSED and its other settings, copy the samples with TS.RANGE and TS.MADD, " +
			"RENAME it over the old one, and make its rules again. Change the application's TS.CREATE too.",
		Cost: "No sample changes. Writing one out of order gets slower, since a whole chunk is then encoded again.",
	})
)

func rebuilding[V module.Value](name string, step Step) measure {
	return measure{name: name, effort: Code, deletesData: step.DeletesData, forSubject: func(_ *pricer, s *subject) []*proposal {
		keys := where(s.keys, func(k *key) bool {
			_, suits := k.rebuild.of.(V)
			return suits
		})
		return []*proposal{{Step: step, keys: keys, apply: func(_ *key, c *change) { c.rebuild = true }}}
	}}
}

// A rebuild is what making a module's value again would free.
type rebuild struct {
	bytes int64
	of    module.Value // only its type counts
}

// A moduleReader is the visitor that finds a value's rebuild.
type moduleReader struct {
	parser.NopVisitor
	decoder *module.Decoder
	found   rebuild
}

func (m *moduleReader) begin(model *memory.Model) parser.Visitor {
	if m.decoder == nil {
		m.decoder = model.NewDecoder()
		m.decoder.Thorough = true
	}
	m.decoder.Begin(nil)
	return m
}

// Module implements [parser.ModuleVisitor].
func (m *moduleReader) Module(data *parser.ModuleData) {
	if data.Type == module.JSONType { // which has no tighter form
		return
	}
	m.decoder.Module(data)
	if bytes := m.decoder.Saving(); bytes > 0 {
		value, _ := m.decoder.Result()
		m.found = rebuild{bytes, value}
	}
}
