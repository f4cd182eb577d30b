// Command program uses rdblens as another module would: it adds up the dumps that
// it is given, redacts and saves the report, opens that again and writes it in a format.
package main

import (
	"bytes"
	"log"
	"os"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/output"
)

func main() {
	format, glob, separator, paths := os.Args[1], os.Args[2], os.Args[3], os.Args[4:]
	settings := analyze.DefaultSettings()
	settings.Filter.Match, settings.Separator = []string{glob}, separator
	settings.Owners = summary.OwnerRules{{Glob: glob, Owner: "ones"}}

	var merger analyze.Merger
	for _, path := range paths {
		dump := must(os.ReadFile(path))
		check(merger.Add(must(analyze.Summarize(bytes.NewReader(dump), settings, analyze.Options{Name: path}))))
	}
	sum := merger.Summary()
	analyze.Redact(sum)
	var saved bytes.Buffer
	check(output.Write(&saved, "json", must(analyze.NewReport(sum, 10)), output.Style{}))
	check(output.Write(os.Stdout, format, must(analyze.NewReport(must(analyze.ReadSaved(&saved)), 10)), output.Style{}))
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
