package savings

import (
	"fmt"
	"maps"
	"slices"

	"github.com/rdblens/rdblens/internal/arith"
	"github.com/rdblens/rdblens/internal/memory"
	"github.com/rdblens/rdblens/keyname"
)

var upgrade = measure{name: "upgrade", effort: Restart, outsideTotal: true, forServer: upgradeSteps}

func upgradeSteps(p *pricer) []*proposal {
	const leastGain = 0.05 // of memory, for all the testing that a new release takes
	best := Step{Bytes: arith.Round(leastGain * float64(p.Restore.Bytes))}
	for _, release := range memory.Targets() {
		if bytes, loads := p.savingOn(release); loads && arith.Round(bytes) >= best.Bytes {
			best = Step{Target: release, Bytes: arith.Round(bytes)}
		}
	}
	if best.Target == "" {
		return nil
	}
	title := memory.Title(best.Target)
	best.Title, best.Subject, best.Keys = "Move to", keyname.Text(title), p.Totals.Keys-p.Totals.Expired
	best.How = fmt.Sprintf("Start %s on a copy of the dump, test the application against it, and switch over. It shrinks what the other steps give.", title)
	best.Cost = "The present release may not load what the new one saves, so there may be no easy way back. Check its licence, modules and clients."
	return []*proposal{{Step: best}}
}

// savingOn returns what the data saves on another release, if that loads every dump.
func (p *pricer) savingOn(release string) (bytes float64, loads bool) {
	modelOf := map[*shard]int{}
	for _, s := range p.shards {
		if at := slices.Index(s.upgrades, release); at >= 0 && s.loadsOn[at] {
			modelOf[s] = onUpgrades + at
		} else if s.release != release {
			return 0, false
		}
		bytes += float64(s.nameIndex) // no upgrade has one
		for _, number := range slices.Sorted(maps.Keys(s.databases)) {
			db := s.databases[number]
			bytes += db.tables(s.all[onLoaded], 0, 0) - db.tables(s.all[modelOf[s]], 0, 0)
		}
	}
	for _, k := range p.keys {
		bytes += k.weight * float64(k.loaded-p.sizeOn(k, modelOf[k.shard]))
	}
	return bytes, true
}
