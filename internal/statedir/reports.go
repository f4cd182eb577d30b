package statedir

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// A report's name is its snapshot's time and a hash of its content. So a file
// shows by itself that it is as a run wrote it, and no list can get that wrong.
const timeLayout = "2006-01-02T150405Z"

func reportName(at time.Time, content []byte) string {
	return fmt.Sprintf("%s-%.4x.json", at.UTC().Format(timeLayout), sha256.Sum256(content))
}

// A Report is a file that is named as a run would name it.
type Report struct {
	Name string
	At   time.Time
}

// ReportsOf returns the folder of reports if path is a state folder, or else path.
func ReportsOf(path string) string {
	if Exists(path) {
		return filepath.Join(path, reportsFolder)
	}
	return path
}

// SaveReport adds the report of a snapshot, and returns its name.
func (d *Dir) SaveReport(at time.Time, content []byte) (string, error) {
	name := reportName(at, content)
	if _, err := os.Lstat(d.Path(reportsFolder, name)); err == nil {
		return name, nil // the same backup, under the same flags
	}
	return name, d.WriteBytes(filepath.Join(reportsFolder, name), content)
}

// JSONFiles returns the paths of all JSON files among the reports, in the order of their names.
func (d *Dir) JSONFiles() (paths []string) {
	entries, _ := os.ReadDir(d.Path(reportsFolder)) // what cannot be listed is left alone
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) == ".json" && entry.Type().IsRegular() {
			paths = append(paths, d.Path(reportsFolder, entry.Name()))
		}
	}
	return paths
}

// SavedReports lists the reports, oldest first.
func (d *Dir) SavedReports() (reports []Report) {
	for _, path := range d.JSONFiles() {
		if report, ok := parseName(filepath.Base(path)); ok {
			reports = append(reports, report)
		}
	}
	return reports
}

func parseName(name string) (Report, bool) {
	stamp, _, _ := strings.Cut(name, "Z-")
	at, err := time.Parse(timeLayout, stamp+"Z")
	return Report{name, at}, err == nil && len(name) == len(reportName(at, nil))
}

// RemoveReport removes a report, unless someone has changed it.
func (d *Dir) RemoveReport(name string) error {
	report, _ := parseName(name)
	content, err := os.ReadFile(d.Path(reportsFolder, name))
	if err == nil && reportName(report.At, content) == name {
		err = os.Remove(d.Path(reportsFolder, name))
	}
	if errors.Is(err, os.ErrNotExist) {
		return nil
	}
	return err
}
