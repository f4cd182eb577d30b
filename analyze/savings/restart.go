package savings

import (
	"fmt"
	"strings"

	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/arith"
	"github.com/rdblens/rdblens/internal/content"
	"github.com/rdblens/rdblens/internal/units"
	"github.com/rdblens/rdblens/internal/wording"
	"github.com/rdblens/rdblens/keyname"
)

var restart = measure{name: "restart", effort: Restart, outsideTotal: true, forServer: restartSteps}

func restartSteps(p *pricer) []*proposal {
	if p.Settings.Sizing.Target != "" { // that server has yet to start
		return nil
	}
	saving := func(k *key) int64 { return p.sizeOn(k, onLive) - k.loaded }
	shrunk := where(p.keys, func(k *key) bool { return k.sizes != nil && saving(k) > 0 })
	bytes := sumOver(shrunk, saving)
	step := Step{
		Title: "Restart", Subject: "the server", Keys: arith.Round(countOf(shrunk)), Bytes: arith.Round(bytes),
		How:  "Fail over to a replica that has just made a full sync, or save and restart. A load packs the tables that have shrunk.",
		Cost: "Clients reconnect, and without a replica they wait for the load. The memory comes back as keys grow and shrink again.",
	}
	if p.Settings.Sizing.Config == nil {
		step.How += " That supposes limits no lower than the defaults."
	}
	// A dump shows neither the room in a table that once held more, nor that which APPEND and SETBIT leave in a string.
	step.Families = p.heaviest(p.keys, func(k *key) int64 {
		switch {
		case k.sizes != nil && saving(k) > 0:
			return k.sizes[onLive]
		case k.Encoding == summary.EncodingHashtable, k.Encoding == summary.EncodingSkiplist, k.family.about.Format == content.Bitmap:
			return k.loaded / 4
		}
		return 0
	})
	const noise = 1 << 20 // of each server: its clients and its statistics
	beyond := p.UsedMemory() - p.Restore.Bytes - step.Bytes - p.Totals.ExpiredMemory
	for i := range p.Sources {
		beyond -= p.Sources[i].Model.EmptyServer
	}
	if p.Settings.Filter.IsZero() && p.Totals.Rough == 0 && beyond > noise*int64(len(p.Sources)) && float64(beyond) >= p.least {
		step.UpperBound = step.Bytes + beyond
		more := fmt.Sprintf("The server used %s more than the dump explains, so a restart frees at most %s; buffers of clients and replicas are part of that, and come back.",
			units.Size(beyond), units.Size(step.UpperBound))
		if step.How += " " + more; bytes < p.least && beyond >= p.UsedMemory()/20 {
			p.notes = append(p.notes, more+spareRoomNote(step.Families))
		}
	}
	return []*proposal{{Step: step}}
}

func spareRoomNote(families []keyname.Text) string {
	var names []string
	for _, family := range families {
		names = append(names, wording.Mention(family))
	}
	if len(names) == 0 {
		return ""
	}
	return " Keys may have room to spare in " + strings.Join(names, ", ") + "."
}
