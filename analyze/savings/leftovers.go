package savings

import (
	"bytes"
	"fmt"

	"github.com/rdblens/rdblens/internal/content"
	"github.com/rdblens/rdblens/parser"
)

var leftovers = measure{name: "leftovers", effort: Command, deletesData: true, forSubject: leftoverSteps}

func deleteKey(_ *key, c *change) { c.delete = true }

func leftoverSteps(p *pricer, s *subject) []*proposal {
	allowed, setting := s.about.Allows(content.Cleanup)
	if !allowed {
		return nil
	}
	// With some keys unseen, a job may be in a queue for all that can be told.
	missingSlots, _ := p.MissingSlots()
	tellsOrphans := s.about.Role == content.Job && listsJobs(s.about.Framework) && p.Settings.Filter.IsZero() && missingSlots == ""
	finished, orphans := &proposal{apply: deleteKey}, &proposal{apply: deleteKey}
	queues := map[string]bool{}
	for _, k := range s.keys {
		switch {
		case k.HasExpiry:
		case tellsOrphans && k.hasField("data") && !p.jobs.lists(k.Name):
			orphans.keys = append(orphans.keys, k)
		case content.Observe(k.start()).Finished(), k.Type == parser.TypeStream && s.about.Leftovers() > 0: // the sample keeps no entries
			finished.keys = append(finished.keys, k)
			queues[string(k.Name[:bytes.LastIndexByte(k.Name, ':')+1])] = true
		}
	}
	owner := s.about.Owner()
	finished.Title, finished.Leftovers = "Delete finished "+string(s.about.Role)+"s in", "finished"
	finished.How = fmt.Sprintf("In %s, %s. That covers new work: the old keys stay until they are deleted.", owner, setting)
	finished.Cost = "The outcome of past work is lost, failures included. Safe once nothing will fetch, retry or wait for those results."
	finished.keys = append(finished.keys, where(p.keys, func(k *key) bool {
		if k.Type != parser.TypeZSet || k.family.about.Role != content.Result {
			return false
		}
		prefix, ok := content.JobPrefix(s.about.Framework, k.Name, k.Type)
		return ok && queues[prefix] // the list of those jobs goes with them
	})...)

	orphans.Title, orphans.Leftovers = "Delete orphaned jobs in", "orphaned"
	orphans.How = fmt.Sprintf("UNLINK each job whose id is in none of its queue's lists and sorted sets, alone or before a colon; check that on the live server. "+
		"To keep jobs from piling up in %s, %s.", owner, setting)
	orphans.Cost = "No queue refers to these jobs, so no worker will run them, but they may be work that was lost. Safe once nobody wants to enqueue them again or fetch them by id."
	return []*proposal{finished, orphans}
}
