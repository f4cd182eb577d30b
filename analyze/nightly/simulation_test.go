package nightly_test

import (
	"cmp"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/analyze/nightly"
	"github.com/rdblens/rdblens/analyze/summary"
)

var (
	simulatedNights = flag.Int("nights", 30, "nights of each simulation")
	simulatedSeeds  = flag.Int("seeds", 2, "how many shops to simulate")
)

// A shop has ordinary nights: growth, churn, a weekly cycle, seasons, backlogs that drain,
// imports that go again, tenants that come and grow, and batches and months that are dropped when old.
type shop struct {
	*rand.Rand
	weekday                int
	users, traffic, carts  float64
	backlog, backlogNights int
	tenants                [12]float64
}

func (s *shop) next(night int) keys {
	s.users *= 1.001 + 0.004*s.NormFloat64()
	s.traffic, s.carts = 0.7*s.traffic+0.04*s.NormFloat64(), 0.7*s.carts+0.03*s.NormFloat64()
	weekend := float64((night + s.weekday) % 7 / 5)
	busy := (1 + s.traffic) * (1 + 0.2*math.Sin(float64(night)/58))
	if s.backlogNights--; s.backlogNights > 0 {
		s.backlog += s.IntN(120)
	} else if s.backlog = s.IntN(30); s.IntN(12) == 0 {
		s.backlogNights, s.backlog = 1+s.IntN(10), 100+s.IntN(300)
	}
	all := keys{
		"user:": int(s.users), "order:": 500 + 3*night, "cart:": int(500 * (1 + s.carts) * (1 - 0.12*weekend)),
		"session:": int(700 * busy * (1 - 0.55*weekend)), "page:": int(500 * busy * (1 - 0.6*weekend) * (1 + 0.1*s.NormFloat64())),
		"job:": s.backlog, "queue:mail:": s.IntN(2) * s.IntN(300), "lock:": s.IntN(80), "coupon:": 40 + s.IntN(30),
	}
	if night > 0 && s.IntN(30) == 0 {
		all["import:"] = 300
	}
	for ago := range 7 { // a week of daily counters, which a job deletes
		all[fmt.Sprintf("stats:%d:", 20270000+night-ago)] = 30
	}
	for ago := range 3 {
		all[fmt.Sprintf("batch:%d:", 100+night-ago)], all[fmt.Sprintf("views:%s:", time.Date(2027, time.Month(night/30-ago), 1, 0, 0, 0, 0, time.UTC).Format("2006-01"))] = 60, 60
	}
	for i, name := range strings.Fields("acme bolt core dune echo flux gale hive iris jade kite luna") {
		if s.tenants[i] = cmp.Or(s.tenants[i]*(1.001+0.01*s.NormFloat64()), float64(55+10*i)); night >= 20*(i-9) {
			all["crm:"+name+":contact:"], all["crm:"+name+":job:"] = int(s.tenants[i]), s.backlog*(i%3)/4
		}
	}
	return all
}

// For a year on eight seeds: go test ./analyze/nightly -run Ordinary -nights 365 -seeds 8
func TestOrdinaryNightsRaiseNothing(t *testing.T) {
	for seed := range *simulatedSeeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			s := &shop{Rand: rand.New(rand.NewPCG(uint64(seed), 1)), weekday: 5 * seed, users: 1500}
			var history nightly.History
			b := backup{shards: 1 + seed%2, redact: seed%4 == 3, streams: 1, flags: func(settings *analyze.Settings, o *nightly.Options) {
				o.MaxMemory, o.Limits.Allow = 8<<20, []string{"order:*"}
				settings.Owners = summary.OwnerRules{{Glob: "job:*", Owner: "workers"}, {Glob: "[cq]a*", Owner: "shop"}, {Glob: "crm:*:*", Owner: "$1"}}[:2+seed/2%2]
			}}
			for night := range *simulatedNights {
				if b.keys, b.log = s.next(night), s.backlog/4; s.IntN(50) > 0 { // some nights have no run
					for _, alarm := range b.judge(t, &history, night).Alarms {
						assert.False(t, alarm.New, "night %d: %s", night, alarm.Message)
					}
				}
			}
			// The same history is not deaf.
			b.keys["user:"], b.keys["order:"], b.streams = b.keys["user:"]*3/4, b.keys["order:"]*4/5, 0
			b.keys["crm:dune:contact:"], b.keys["crm:dune:job:"] = 0, 0
			alarms := alarmsOf(b.judge(t, &history, *simulatedNights))
			lost := []string{`user:\*`, `order:\*`, `events:\*`, "(crm:)?dune"}
			if b.redact { // which hides the tenants
				lost = append(lost[:2], `\S+ \(streams\)`)
			}
			for _, subject := range lost {
				assert.Regexp(t, `\+lost-keys=`+subject, alarms)
			}
		})
	}
}
