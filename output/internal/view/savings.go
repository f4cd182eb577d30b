package view

import (
	"fmt"
	"strings"

	"github.com/rdblens/rdblens/analyze/savings"
	"github.com/rdblens/rdblens/internal/lists"
	"github.com/rdblens/rdblens/internal/units"
)

// What a plan says in place of steps.
const (
	NothingToSave = "There is nothing worth doing: no step would free a useful share of memory."
	NoPlan        = "There is no plan, since prices for a part of the data would mislead."
)

// A StepGroup is the steps of a plan that are alike in what they risk.
type StepGroup struct {
	ID, Link, Title, Caption string
	Steps                    []Step
}

// A Step is a row of a plan.
type Step struct {
	*savings.Step
	Number  int
	Running int64 // within its group, or 0 if steps there do not add up
}

// StepGroups sorts the steps of a plan into groups, and numbers them.
func StepGroups(plan *savings.Plan) []StepGroup {
	groups := []StepGroup{
		{ID: "lossless", Link: "Savings", Title: "Steps that lose nothing", Caption: "The running total counts no byte twice."},
		{ID: "server", Link: "Whole server", Title: "Steps for the whole server", Caption: "They lose nothing, and are not in the totals."},
		{ID: "deleting", Link: "Delete data", Title: "Steps that delete data", Caption: "The running total goes on from that of the steps that lose nothing."},
	}
	for i := range plan.Steps {
		switch s := &plan.Steps[i]; {
		case s.InTotal:
			groups[0].Steps = append(groups[0].Steps, Step{Step: s, Running: s.RunningTotal})
		case s.DeletesData:
			groups[2].Steps = append(groups[2].Steps, Step{Step: s, Running: s.WithDeletions})
		default:
			groups[1].Steps = append(groups[1].Steps, Step{Step: s})
		}
	}
	number := 0
	for _, group := range groups {
		for i := range group.Steps {
			number++
			group.Steps[i].Number = number
		}
	}
	return groups
}

// Covers says which families a step is about, if its subject does not.
func (s Step) Covers() string {
	const mostShown = 5
	var names []string
	for _, family := range lists.Head(s.Families, mostShown) {
		names = append(names, family.String())
	}
	if len(s.Families) > mostShown {
		return fmt.Sprintf("%s and %s more", strings.Join(names, ", "), units.Count(int64(len(s.Families)-mostShown)))
	}
	return strings.Join(names, ", ")
}
