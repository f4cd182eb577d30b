package analyze_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"log"
	"os"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/parser"
)

func ExampleSummarize() {
	dump, err := os.ReadFile("../fixtures/demo.rdb")
	if err != nil {
		log.Fatal(err)
	}
	summary, err := analyze.Summarize(bytes.NewReader(dump), analyze.DefaultSettings(), analyze.Options{Name: "demo.rdb"})
	if err != nil {
		log.Fatal(err)
	}
	report, err := analyze.NewReport(summary, 2)
	if err != nil {
		log.Fatal(err)
	}
	for _, key := range report.Biggest {
		fmt.Printf("%s is a %s of %d\n", key.Name, key.TypeName(), key.Elements)
	}
	// Output:
	// show:1042:notes is a hash of 3
	// chart:episodes is a zset of 12000
}

func ExampleScanner() {
	dump, err := os.ReadFile("../fixtures/demo.rdb")
	if err != nil {
		log.Fatal(err)
	}
	settings := analyze.DefaultSettings()
	settings.Filter.Match = []string{"show:1042:notes"}
	scanner, err := analyze.NewScanner(bytes.NewReader(dump), settings, parser.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer scanner.Close()
	var key analyze.Key
	for err = scanner.Next(&key); err == nil; err = scanner.Next(&key) {
		fmt.Printf("%s is a %s of %d\n", key.Name, key.TypeName(), key.Elements)
	}
	if !errors.Is(err, io.EOF) {
		log.Fatal(err)
	}
	// Output: show:1042:notes is a hash of 3
}
