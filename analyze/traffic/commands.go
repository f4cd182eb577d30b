package traffic

import (
	"math"
	"strconv"
	"strings"
	"sync"

	"github.com/rdblens/rdblens/internal/commandtable"
)

// A command is what the table knows of one command or subcommand.
type command struct {
	id          int
	name        string // "GET", "XINFO STREAM"
	specs       []keySpec
	custom      customFinder
	subcommands map[string]*command
	lastNeeded  int // no argument after this one bears on the keys, or on wholeValue
	wholeValue  *wholeValueRule
	effect      effect
	firstIsKey  bool // and no other argument is one
	script      bool // MONITOR also logs the commands that it runs, and those are what touch keys
}

type commandSet struct {
	all    []*command
	byName map[string]*command
}

var knownCommands = sync.OnceValue(func() *commandSet {
	set := &commandSet{byName: map[string]*command{}}
	for row := range commandtable.All() {
		set.add(row.Name, row.Specs)
	}
	for i := range wholeValueRules {
		rule := &wholeValueRules[i]
		rule.bit = 1 << i
		set.byName[rule.command].wholeValue = rule
	}
	return set
})

func (s *commandSet) add(name string, specs []string) {
	c := &command{id: len(s.all), name: strings.ReplaceAll(name, "|", " "), lastNeeded: lastRangeOption}
	c.script = strings.HasPrefix(name, "EVAL") || strings.HasPrefix(name, "FCALL")
	c.effect, c.firstIsKey = effects[name], len(specs) == 1 && strings.HasSuffix(specs[0], ",1,,range,0,0,1")
	s.all = append(s.all, c)
	for _, text := range specs {
		if text == "custom" {
			c.custom, c.lastNeeded = customFinders[name], math.MaxInt
			break
		}
		spec := parseKeySpec(text)
		c.specs, c.lastNeeded = append(c.specs, spec), max(c.lastNeeded, spec.lastNeeded())
	}
	parent, sub, isSub := strings.Cut(name, "|")
	if !isSub {
		s.byName[name] = c
		return
	}
	container := s.byName[parent] // sorted ahead of its subcommands
	if container.subcommands == nil {
		container.subcommands = map[string]*command{}
	}
	container.subcommands[sub] = c
}

func parseKeySpec(text string) keySpec {
	parts := strings.Split(text, ",")
	number := func(i int) int {
		n, _ := strconv.Atoi(parts[i]) // the generator writes only numbers here
		return n
	}
	spec := keySpec{read: parts[0] == "read", begin: number(1), keyword: parts[2], step: number(6)}
	if spec.counted = parts[3] == "counted"; spec.counted {
		spec.countAt, spec.first = number(4), number(5)
	} else {
		spec.last, spec.share = number(4), number(5)
	}
	return spec
}

func upperCase(word []byte) []byte {
	for i, c := range word {
		if 'a' <= c && c <= 'z' {
			word[i] = c - 'a' + 'A'
		}
	}
	return word
}
