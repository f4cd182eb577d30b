package main

import (
	"iter"
	"math/rand/v2"
	"strings"

	"github.com/rdblens/rdblens/internal/testserver"
)

// write has a real server build the workload and save it, so that encodings and compression are its own.
func (w *workload) write(path string, count, seed int) error {
	server, err := testserver.Start(release, testserver.Options{Args: w.server})
	if err != nil {
		return err
	}
	defer server.Close()
	var pending [][]any
	for command := range w.commands(count, seed) {
		if pending = append(pending, command); len(pending) == 500 || len(command) > 500 {
			if _, err := server.Pipeline(pending); err != nil {
				return err
			}
			pending = pending[:0]
		}
	}
	if _, err := server.Pipeline(pending); err != nil {
		return err
	}
	return server.SaveTo(path)
}

// A keyMaker is a keyRecipe that is ready for use.
type keyMaker struct {
	keyRecipe
	names     template
	arguments []template // of one item
	made      int        // items
}

func (w *workload) commands(count, seed int) iter.Seq[[]any] {
	var makers []*keyMaker // each as often as its share
	for _, recipe := range w.keys {
		maker := &keyMaker{keyRecipe: recipe, names: parseTemplate(recipe.name)}
		for argument := range strings.FieldsSeq(recipe.item) {
			maker.arguments = append(maker.arguments, parseTemplate(argument))
		}
		for range recipe.share {
			makers = append(makers, maker)
		}
	}
	return func(yield func([]any) bool) {
		d := &draw{Rand: rand.New(rand.NewPCG(uint64(seed), 0))}
		for d.key = 1; d.key <= count; d.key++ {
			for _, command := range makers[d.IntN(len(makers))].commands(d) {
				if !yield(command) {
					return
				}
			}
		}
	}
}

func (m *keyMaker) commands(d *draw) (commands [][]any) {
	const year2100, month = 4_102_444_800, 30 * 24 * 3600 // no deadline passes while a dump is kept
	d.serial = m.made
	name, items := string(m.names.fill(d, nil)), m.items
	if m.manyOneIn > 0 && d.IntN(m.manyOneIn) == 0 {
		items = m.manyItems
	}
	for d.item = range max(d.within(items), 1) {
		if d.item == 0 || m.command == "XADD" || m.command == "APPEND" { // which take one item at a time
			commands = append(commands, []any{m.command, name})
		}
		last := &commands[len(commands)-1]
		d.serial, m.made = m.made, m.made+1
		for _, argument := range m.arguments {
			*last = append(*last, string(argument.fill(d, nil)))
		}
	}
	if d.IntN(100) < m.ttlPercent {
		commands = append(commands, []any{"EXPIREAT", name, year2100 + d.Int64N(month)})
	}
	return commands
}
