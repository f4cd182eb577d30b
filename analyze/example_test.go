package analyze_test

import (
	"bytes"
	"fmt"
	"log"
	"os"

	"github.com/rdblens/rdblens/analyze"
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
