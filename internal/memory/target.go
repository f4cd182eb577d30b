package memory

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/rdblens/rdblens/analyze/redisconf"
	"github.com/rdblens/rdblens/parser"
)

// Targets returns the names of all releases that have a model, oldest first
// within each product.
func Targets() []string {
	names := make([]string, len(history))
	for i, step := range history {
		names[i] = step.name
	}
	return names
}

// ParseTarget returns the name of the release meant by text such as
// "redis-7.2.11" or "Valkey 9". A major version alone means its first release.
func ParseTarget(text string) (string, error) {
	if wanted, ok := parseSeries(text); ok {
		for _, name := range Targets() {
			if known, _ := parseSeries(name); known == wanted {
				return name, nil
			}
		}
	}
	return "", fmt.Errorf("unknown target %q: choose from %s", text, strings.Join(Targets(), ", "))
}

// A series is a product's version without its patch level.
type series struct {
	server       string
	major, minor int
}

func parseSeries(text string) (s series, ok bool) {
	text = strings.ToLower(strings.TrimSpace(text))
	digit := strings.IndexAny(text, "0123456789")
	if digit < 0 {
		return s, false
	}
	s.server = strings.TrimRight(text[:digit], "-_ :@=v")
	parts := append(strings.SplitN(text[digit:], ".", 3), "0")
	major, errMajor := strconv.Atoi(parts[0])
	minor, errMinor := strconv.Atoi(parts[1])
	s.major, s.minor = major, minor
	return s, errMajor == nil && errMinor == nil
}

func (s series) compare(other series) int {
	return cmp.Or(cmp.Compare(s.major, other.major), cmp.Compare(s.minor, other.minor))
}

// Title returns a release's name as people write it: "Redis 7.2" for "redis-7.2".
func Title(name string) string {
	if name == "" {
		return ""
	}
	return strings.ToUpper(name[:1]) + strings.Replace(name[1:], "-", " ", 1)
}

// IsChecked reports whether a release's model was checked against a real server.
func IsChecked(target string) bool {
	r := releaseNamed(target)
	return r != nil && r.checked
}

func releaseNamed(target string) *release {
	return latestRelease(func(r *release) bool { return r.name == target })
}

// Directive returns a limit's name as the release spells it.
func Directive(limit redisconf.Limit, target string) string {
	if r := releaseNamed(target); r != nil && !r.listpacks {
		return strings.Replace(limit.String(), "listpack", "ziplist", 1)
	}
	return limit.String()
}

// chooseRelease returns the target, or else the release closest to the one that
// wrote the dump, with a sentence if that is not simply the same.
func chooseRelease(info *parser.Info, target string) (r *release, note string, err error) {
	if target != "" {
		name, err := ParseTarget(target)
		return releaseNamed(name), "", err
	}
	const developmentBuild = 255
	wrote, ok := parseSeries(info.Server + "-" + info.Version)
	switch {
	case info.Server == parser.ServerDragonfly:
		r = releaseNamed("redis-7.4")
		return r, "Dragonfly has no model, so sizes are those of " + Title(r.name) + ".", nil
	case !ok || wrote.major == developmentBuild:
		r = releaseOfFormat(info)
		return r, fmt.Sprintf("The dump names no release, so sizes are those of %s, going by RDB version %d.",
			Title(r.name), info.RDBVersion), nil
	}
	r, same := nearestRelease(wrote)
	if !same {
		note = fmt.Sprintf("%s %d.%d has no model, so sizes are those of the nearest, %s.",
			Title(wrote.server), wrote.major, wrote.minor, Title(r.name))
	}
	return r, note, nil
}

// patchThatWrote returns the patch level of the dump's server, if that is of this release.
func (r *release) patchThatWrote(info *parser.Info) (patch int, ok bool) {
	rest, ok := strings.CutPrefix(info.Server+"-"+info.Version, r.name+".")
	patch, err := strconv.Atoi(rest)
	return patch, ok && err == nil
}

// nearestRelease returns the last release up to the wanted one, or else the product's first.
func nearestRelease(wanted series) (nearest *release, same bool) {
	all := releases()
	nearest = &all[0]
	first := true
	for i := range all {
		if known, _ := parseSeries(all[i].name); known.server == wanted.server && (first || known.compare(wanted) <= 0) {
			nearest, same, first = &all[i], known == wanted, false
		}
	}
	return nearest, same
}

// releaseOfFormat returns the newest release that writes the dump's RDB version, or the
// nearest one. It prefers those that were checked.
func releaseOfFormat(info *parser.Info) *release {
	server := parser.ServerRedis
	if info.Magic == parser.MagicValkey || info.Server == parser.ServerValkey {
		server = parser.ServerValkey
	}
	fits := func(r *release) bool { return strings.HasPrefix(r.name, server) && r.rdbVersion <= info.RDBVersion }
	return cmp.Or(
		latestRelease(func(r *release) bool { return fits(r) && r.checked && r.rdbVersion == info.RDBVersion }),
		latestRelease(fits),
		&releases()[0])
}

func latestRelease(wanted func(*release) bool) *release {
	all := releases()
	for i := len(all) - 1; i >= 0; i-- {
		if wanted(&all[i]) {
			return &all[i]
		}
	}
	return nil
}
