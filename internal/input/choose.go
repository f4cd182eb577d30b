package input

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
)

// choose settles what depends on an entry's neighbours, so that each server's
// data counts once and none goes missing unnoticed.
func (c Choice) choose(entries []*entry) {
	latest, folders := map[string]*entry{}, map[string][]*entry{}
	for _, e := range entries {
		latest[e.path] = e
	}
	entries = slices.DeleteFunc(slices.Clone(entries), func(e *entry) bool {
		if latest[e.path] != e { // as tar -r and tar -u leave them
			e.skip = "replaced by a later member of the same name"
		}
		return latest[e.path] != e
	})
	for _, e := range entries {
		folders[path.Dir(e.path)] = append(folders[path.Dir(e.path)], e)
	}
	for _, e := range entries {
		if e.manifest != nil {
			e.manifest.apply(e, folders[path.Dir(e.path)])
		}
	}
	for _, e := range entries {
		if e.chosen() && e.isAOF() {
			keepNewer(e, folders)
		}
		if c.SnapshotOnly && errors.Is(e.err, errLaterWrites) {
			e.skip = laterWritesSkipped
		}
	}
	keepPreferred(entries, cmp.Or(c.Prefer, Dump))
	findLostShards(entries, c.Prefer != Report)
}

func chosen(entries []*entry) []*entry {
	return slices.DeleteFunc(slices.Clone(entries), func(e *entry) bool { return !e.chosen() })
}

// keepPreferred skips the other content if there is any of the preferred one: the
// reports in a folder of dumps are most likely about those dumps.
func keepPreferred(entries []*entry, prefer Content) {
	reason := "a saved report, beside dumps"
	if prefer == Report {
		reason = "a dump, beside saved reports"
	}
	entries = chosen(entries)
	if slices.ContainsFunc(entries, func(e *entry) bool { return e.content == prefer }) {
		for _, e := range entries {
			if e.content != prefer {
				e.skip = reason
			}
		}
	}
}

// findLostShards fails each file or folder that holds no data, but is named
// like one beside it that does: shard2 beside shard0 and shard1, or west/dump.partial beside east/dump.
func findLostShards(entries []*entry, folders bool) {
	holdsData, example, extensions := map[string]bool{}, map[string]string{}, map[string]string{}
	for _, e := range slices.Backward(chosen(entries)) {
		holdsData[e.path], example[seriesOf(e.path)], example[siblingFolderSeriesOf(e.path)] = true, e.path, e.path
		extensions[path.Ext(bareName(e.path))] = e.path
		for folder := path.Dir(e.path); folder != "."; folder = path.Dir(folder) {
			holdsData[folder], example[folderSeriesOf(folder)] = true, folder
		}
	}
	for _, e := range entries {
		name, unfinished := finishedName(e.path)
		like, problem := cmp.Or(example[seriesOf(name)], example[folderSeriesOf(name)]), e.skip
		switch {
		case e.chosen() || holdsData[name]:
			continue
		case e.isFolder && folders:
			like, problem = example[folderSeriesOf(name)], "a folder with no dump"
		case e.noData == nil && !unfinished, e.isAOF():
			continue
		case like == "" && (errors.Is(e.noData, errEmpty) || namedLikeWrapper(name)) && !namedLikeOther(name):
			like = extensions[path.Ext(bareName(name))]
		}
		if like == "" && path.Dir(name) != "." && !holdsData[path.Dir(name)] {
			like = example[siblingFolderSeriesOf(name)]
		}
		if like != "" {
			e.fail(fmt.Errorf("named like %q, so it may be a lost shard: %s", path.Base(like), problem))
		}
	}
}

// nothingFound is the error for a directory or archive whose entries were all skipped.
func nothingFound(entries []*entry) error {
	const shown = 3
	var examples []string
	for _, e := range entries {
		if !e.isFolder {
			examples = append(examples, fmt.Sprintf("%q (%s)", e.path, e.skip))
		}
	}
	if len(examples) == 0 {
		return fmt.Errorf("%w: it holds no files", ErrNoDump)
	}
	if len(examples) > shown {
		examples = append(examples[:shown], fmt.Sprint(len(examples)-shown, " more"))
	}
	return fmt.Errorf("%w; skipped %s", ErrNoDump, strings.Join(examples, ", "))
}
