package main

import (
	"os"
	"time"

	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/aggregate"
	"github.com/rdblens/rdblens/internal/arith"
	"github.com/rdblens/rdblens/internal/collect"
	"github.com/rdblens/rdblens/internal/scan"
)

// serialTimes are the medians of a report's steps on one core.
type serialTimes struct {
	total            time.Duration
	cutting, merging time.Duration
	finishing        time.Duration // and starting
}

func (s serialTimes) share() float64 {
	return (s.cutting + s.merging + s.finishing).Seconds() / s.total.Seconds()
}

// speedUp is Amdahl's law.
func (s serialTimes) speedUp(cores float64) float64 { return 1 / (s.share() + (1-s.share())/cores) }

// measureSerial summarizes the dump in this process, on one core.
func (d *dump) measureSerial() error {
	var total, cutting, merging, finishing []time.Duration
	for range d.runs {
		file, err := os.Open(d.path)
		if err != nil {
			return err
		}
		var scanner *scan.Scanner
		start := time.Now()
		_, err = collect.Summarize(file, summary.DefaultSettings(), summary.Options{}, func(s *scan.Scanner) collect.Collector {
			scanner, s.Timed = s, true
			return idleCollector{}
		})
		elapsed := time.Since(start)
		if _ = file.Close(); err != nil {
			return err
		}
		var merges time.Duration
		for _, each := range scanner.Times().Merging {
			merges += each
		}
		total, cutting = append(total, elapsed), append(cutting, scanner.Times().Cutting)
		merging, finishing = append(merging, merges), append(finishing, elapsed-scanner.Times().Running)
	}
	d.serial = serialTimes{arith.Median(total), arith.Median(cutting), arith.Median(merging), arith.Median(finishing)}
	return nil
}

// An idleCollector is there only for a way to the Scanner.
type idleCollector struct{}

func (c idleCollector) Part() scan.Part         { return c }
func (idleCollector) Add(*scan.Batch)           {}
func (idleCollector) Merge(scan.Part)           {}
func (idleCollector) Finish(*aggregate.Summary) {}
