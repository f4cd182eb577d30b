package input

import (
	"path"
	"slices"
	"strings"
)

// wrapperExtensions are those that backup scripts add to a file's own.
var wrapperExtensions = []string{
	".gz", ".gzip", ".zst", ".zstd", ".lz4", ".bz2", ".xz", ".lzma", ".lz", ".zip", ".7z", ".rar", ".lzo",
	".sz", ".snappy", ".z", ".br", ".age", ".gpg", ".pgp", ".enc", ".bak", ".backup", ".old",
}

var tarExtensions = []string{".tar", ".tgz", ".tbz", ".tbz2", ".txz", ".tzst"}

// bareName returns the last element of a slash-separated name, in lower case
// and without the dates and wrapper extensions that follow its own extension.
func bareName(name string) string {
	name = strings.ToLower(path.Base(name))
	for {
		shorter := strings.TrimRight(name, "0123456789-_:.")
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

func namedLikeTar(name string) bool { return slices.Contains(tarExtensions, path.Ext(bareName(name))) }

// namedLikeAOF matches every part of an append-only file: base, increments and the single file of Redis 6.
func namedLikeAOF(name string) bool {
	bare := bareName(name)
	return path.Ext(bare) == ".aof" || strings.HasSuffix(bare, ".base.rdb")
}

// namedLikeAOFBase matches the base file of Redis 7 and later, in either form.
func namedLikeAOFBase(name string) bool {
	return namedLikeAOF(name) && strings.Contains(bareName(name), ".base.")
}

func namedLikeManifest(name string) bool { return path.Ext(name) == ".manifest" }

// reasonToIgnore says why a file with this name is no input whatever it holds, or returns "".
func reasonToIgnore(name string) string {
	base := path.Base(name)
	switch {
	case strings.HasSuffix(base, ".partial"):
		return "an incomplete output"
	case strings.HasPrefix(base, "temp-") && (namedLikeDump(base) || namedLikeAOF(base) || namedLikeManifest(base)):
		return "a server's temporary file"
	case strings.HasPrefix(base, "._"):
		return "macOS metadata"
	}
	return ""
}
