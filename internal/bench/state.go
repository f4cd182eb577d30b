package main

import (
	"bytes"
	"os"
	"os/exec"
	"time"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/analyze/nightly"
	"github.com/rdblens/rdblens/internal/statedir"
)

// yearOfState makes a state folder that has seen the same keys on each night of the year before the dump.
func (d *dump) yearOfState(path string) error {
	saved, err := exec.Command(d.binary, "report", d.path, "-f", "json").Output()
	if err != nil {
		return err
	}
	sum, err := analyze.ReadSaved(bytes.NewReader(saved))
	if err != nil {
		return err
	}
	var nights []time.Time
	for ago := 365; ago > 0; ago-- {
		nights = append(nights, time.Unix(int64(sum.SavedAt()), 0).AddDate(0, 0, -ago))
	}
	nights, _ = statedir.Thin(nights, func(at time.Time) time.Time { return at })
	var history nightly.History
	for _, at := range nights {
		sum.Sources[0].SavedAt = analyze.Time(at.Unix())
		if err := history.Replay(sum, nightly.DefaultOptions()); err != nil {
			return err
		}
	}
	if err := os.RemoveAll(path); err != nil {
		return err
	}
	dir, err := statedir.Open(path, time.Second)
	if err != nil {
		return err
	}
	defer dir.Close()
	return dir.Write(statedir.History, history.Write)
}
