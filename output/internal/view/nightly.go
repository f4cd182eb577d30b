package view

import (
	"github.com/rdblens/rdblens/analyze/nightly"
	"github.com/rdblens/rdblens/internal/units"
)

// CountAlarms says how many alarms are new, such as "1 new alarm, 2 standing".
func CountAlarms(alarms []nightly.Alarm) string {
	var fresh int64
	for _, a := range alarms {
		if a.New {
			fresh++
		}
	}
	switch standing := int64(len(alarms)) - fresh; {
	case standing == 0:
		return units.Of(fresh, "new alarm")
	case fresh == 0:
		return units.Of(standing, "standing alarm") + ", nothing new"
	default:
		return units.Of(fresh, "new alarm") + ", " + units.Count(standing) + " standing"
	}
}
