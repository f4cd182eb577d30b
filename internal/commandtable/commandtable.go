// Package commandtable knows the commands of Redis, Valkey and their common
// modules: which change data, and where their keys are.
package commandtable

import (
	_ "embed"
	"iter"
	"strings"
)

//go:generate go run ./gentable commands.txt

// commands.txt has a line for each command or CONTAINER|SUBCOMMAND: its name,
// "writes" or "reads" if the server flags it so, and its specs.
//
//go:embed commands.txt
var generated string

// A Command is a row of the table.
type Command struct {
	Name   string // in upper case; a subcommand is CONTAINER|SUBCOMMAND, and follows its container
	Writes bool
	Reads  bool // and writes nothing
	// Specs locate the keys. Each is "custom", where the server's own are incomplete, or one of
	//
	//	read|write,begin,keyword,range,last,share,step
	//	read|write,begin,keyword,counted,countAt,first,step
	Specs []string
}

// All yields every command.
func All() iter.Seq[Command] {
	return func(yield func(Command) bool) {
		for row := range strings.Lines(generated + moduleRows()) {
			words := strings.Fields(row)
			c := Command{Name: words[0], Specs: words[1:]}
			if len(words) > 1 && (words[1] == "writes" || words[1] == "reads") {
				c.Writes, c.Reads, c.Specs = words[1] == "writes", words[1] == "reads", words[2:]
			}
			if c.Name != "#" && !yield(c) {
				return
			}
		}
	}
}
