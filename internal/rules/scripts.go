package rules

import (
	"fmt"
	"slices"

	"github.com/rdblens/rdblens/analyze/finding"
	"github.com/rdblens/rdblens/internal/aggregate"
	"github.com/rdblens/rdblens/internal/units"
	"github.com/rdblens/rdblens/internal/wording"
	"github.com/rdblens/rdblens/keyname"
)

var scripts = rule{name: Scripts, aboutDumps: true, find: findScripts, lacks: lacksScripts}

func lacksScripts(s *aggregate.Summary) string {
	const lastRDBWithScripts = 9
	switch {
	case slices.ContainsFunc(s.Sources, func(source aggregate.SourceSummary) bool { return source.RDBVersion > lastRDBWithScripts }):
		return "servers after Redis 6.2 do not save their cached scripts"
	case s.Restore.OnSystemJemalloc < s.Restore.Bytes: // a report without that figure has no count of scripts either
		return "a report was saved by a release without this rule"
	}
	return ""
}

func findScripts(j *judge) (findings []finding.Finding) {
	const most = 500 // what Redis 7.4 and Valkey 8.0 keep of the scripts sent with EVAL
	for i := range j.Sources {
		if source := &j.Sources[i]; source.Scripts > most {
			findings = append(findings, finding.Finding{
				Severity: finding.Warning, Subject: keyname.Text(source.Name), Stake: source.ScriptBytes,
				Message: fmt.Sprintf("%s has %s with %s of text; the server never evicts them, and their compiled code is not in used_memory",
					wording.Mention(source.Name), units.Of(source.Scripts, "cached Lua script"), units.Size(source.ScriptBytes)),
				Advice: "An application is probably writing values into the text of its scripts: pass them as KEYS and ARGV. " +
					"SCRIPT FLUSH then frees them, but EVALSHA fails until a client sends its script again.",
			})
		}
	}
	return findings
}
