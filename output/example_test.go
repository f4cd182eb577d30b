package output_test

import (
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/output"
)

func ExampleWrite() {
	dump, err := os.Open("../fixtures/demo.rdb")
	if err != nil {
		log.Fatal(err)
	}
	defer dump.Close()
	summary, err := analyze.Summarize(dump, analyze.DefaultSettings(), analyze.Options{Name: "demo.rdb"})
	if err != nil {
		log.Fatal(err)
	}
	report, err := analyze.NewReport(summary, 10)
	if err != nil {
		log.Fatal(err)
	}

	var page strings.Builder
	if err := output.Write(&page, "html", report, output.Style{}); err != nil {
		log.Fatal(err)
	}
	fmt.Println(page.String()[:15])
	fmt.Println(output.Write(&page, "xml", report, output.Style{}))
	// Output:
	// <!doctype html>
	// the format "xml" is not one of text, json, prometheus, html, csv
}
