package input

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

const (
	digits         = "0123456789"
	partialSuffix  = ".partial"
	defaultAOFName = "appendonly.aof"
)

// wrapperExtensions are those that backup scripts add to a file's own.
var wrapperExtensions = []string{
	".gz", ".gzip", ".zst", ".zstd", ".lz4", ".bz2", ".xz", ".lzma", ".lz", ".zip", ".7z", ".rar", ".lzo",
	".sz", ".snappy", ".z", ".br", ".age", ".gpg", ".pgp", ".enc", ".bak", ".backup", ".old",
}

var tarExtensions = []string{".tar", ".tgz", ".tbz", ".tbz2", ".txz", ".tzst"}

// otherWords end the names of the files that commonly lie beside a backup.
var otherWords = strings.Fields(`log logs out err conf config cnf acl ini env yml yaml toml pem crt key keys
	txt md readme json jsonl csv tsv html prom resp parquet sh py sha sum sums asc sig
	pid lock sock done ok success complete keep gitkeep found`)

// bareName returns the last element of a slash-separated name, in lower case
// and without the dates and wrapper extensions that follow its own extension.
func bareName(name string) string {
	name = strings.ToLower(path.Base(name))
	for {
		shorter := strings.TrimRight(name, digits+"-_:.")
		if ext := path.Ext(name); slices.Contains(wrapperExtensions, ext) {
			shorter = strings.TrimSuffix(name, ext)
		} else if slices.Contains(tarExtensions, ext) {
			return name
		}
		if shorter == name {
			return name
		}
		name = shorter
	}
}

func namedLikeDump(name string) bool { return path.Ext(bareName(name)) == ".rdb" }

func namedLikeWrapper(name string) bool {
	return slices.Contains(wrapperExtensions, strings.ToLower(path.Ext(name)))
}

// namedLikeOther reports whether a name is hidden, or says that the file is something other than a dump.
func namedLikeOther(name string) bool {
	bare := bareName(name)
	lastWord := bare[strings.LastIndexAny(bare, "._-+ ")+1:]
	return name != "." && strings.HasPrefix(path.Base(name), ".") || slices.Contains(otherWords, lastWord)
}

// numbers matches the numbers in a name, and a letter that is used as one, as in cache-a.
var numbers = regexp.MustCompile(`[0-9]+|[-_][a-zA-Z]\b`)

// seriesOf returns a map key that is the same for the files of one folder whose names differ only in numbers and wrappers.
func seriesOf(name string) string {
	return path.Dir(name) + "/" + numbers.ReplaceAllString(bareName(name), "0")
}

// folderSeriesOf is seriesOf for a folder.
func folderSeriesOf(name string) string {
	return path.Dir(name) + "/" + numbers.ReplaceAllString(path.Base(name), "0") + "/"
}

func namedLikeTar(name string) bool { return slices.Contains(tarExtensions, path.Ext(bareName(name))) }

// namedLikeAOF matches every part of an append-only file: base, increments and the single file of Redis 6.
func namedLikeAOF(name string) bool {
	return path.Ext(bareName(name)) == ".aof" || namedLikeAOFBase(name)
}

// namedLikeAOFBase matches NAME.SEQUENCE.base.rdb and .base.aof, of Redis 7 and later.
func namedLikeAOFBase(name string) bool {
	bare := bareName(name)
	numbered := strings.TrimSuffix(strings.TrimSuffix(bare, ".base.rdb"), ".base.aof")
	stem := strings.TrimRight(numbered, digits)
	return numbered != bare && stem != numbered && strings.HasSuffix(stem, ".")
}

// promisesData reports whether a file with this name stands for a server's
// data, so that it is a damaged shard if it holds anything else.
func promisesData(name string) bool {
	return namedLikeDump(name) || namedLikeTar(name) || namedLikeAOFBase(name) || bareName(name) == defaultAOFName
}

func namedLikeManifest(name string) bool { return path.Ext(name) == ".manifest" }

func namedLikeLogManifest(name string) bool { return namedLikeManifest(bareName(name)) }

func namedLikeIncrement(name string) bool { return strings.HasSuffix(bareName(name), ".incr.aof") }

func namedLikeLogPart(name string) bool { return namedLikeIncrement(name) || namedLikeAOFBase(name) }

// temporaryDump matches what a server names a save or a sync in progress.
var temporaryDump = regexp.MustCompile(`^temp-[\d.-]+\.rdb$`)

// finishedName returns the name that a file gets once it is written, and whether that is another.
func finishedName(name string) (_ string, unfinished bool) {
	if ext := path.Ext(name); ext == partialSuffix || ext == ".part" || ext == ".tmp" {
		return strings.TrimSuffix(name, ext), true
	}
	return name, false
}

// siblingFolderSeriesOf is seriesOf for files of one name in folders side by side, such as east/dump and west/dump.
func siblingFolderSeriesOf(name string) string {
	return path.Join(name, "../..") + "/*/" + bareName(name)
}

// reasonToIgnore says why a file with this name is no input whatever it holds, or returns "".
func reasonToIgnore(name string) string {
	base := path.Base(name)
	switch {
	case strings.HasSuffix(base, partialSuffix):
		return "an unfinished file"
	case strings.HasPrefix(base, "temp-") && (temporaryDump.MatchString(bareName(base)) || namedLikeAOF(base) || namedLikeManifest(base)):
		return "a server's temporary file"
	case strings.HasPrefix(base, "._"):
		return "macOS metadata"
	}
	return ""
}
