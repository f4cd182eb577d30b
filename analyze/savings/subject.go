package savings

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/rdblens/rdblens/internal/content"
	"github.com/rdblens/rdblens/internal/lists"
)

// A subject is what a row is about: a family, or many like ones.
type subject struct {
	pattern  string
	families []*family
	about    content.Description
	keys     []*key // that a load keeps
	bytes    float64
}

// frameworkNames matches the default names of frameworks. A name alone does not get
// a family labelled, but is enough to hold back advice that would break the framework.
var frameworkNames = regexp.MustCompile(`(?i)^:\d+:|^:\*:|(^|[^a-z])(asynq|bull|bullmq|celery|django|dramatiq|horizon|kombu|laravel|phpredis|redisson|resque|rq|sidekiq|spring)([^a-z]|$)`)

// ownsNames reports whether the application's own code chooses the names of the keys.
func (s *subject) ownsNames() bool {
	return s.about.Framework == "" && !frameworkNames.MatchString(s.pattern) && !slices.ContainsFunc(s.families, func(f *family) bool { return f.ofQueue })
}

// ownsValues reports whether it lays out their values too, and the server's commands do not.
func (s *subject) ownsValues() bool {
	return s.ownsNames() && s.about.Role != content.Lock && !s.about.Format.Native()
}

// subjectsOf joins small families that differ only in some words of their names and hold the same.
func subjectsOf(families []*family, separators []string, allBytes float64) (subjects []*subject) {
	const fewestJoined, largestJoined = 4, 0.05
	type likeness struct{ skeleton, about, types string }
	var order []likeness
	alike := map[likeness][]*family{}
	for _, f := range families {
		if f.stats == nil {
			continue
		}
		like := likeness{skeleton: f.pattern}
		if bytesOf(f.keys) <= largestJoined*allBytes {
			like = likeness{skeletonOf(segmentsOf(f.pattern, separators)), f.about.Framework + " " + string(f.about.Role), typesOf(f)}
		}
		if alike[like] == nil {
			order = append(order, like)
		}
		alike[like] = append(alike[like], f)
	}
	for _, like := range order {
		if group := alike[like]; len(group) >= fewestJoined {
			subjects = append(subjects, newSubject(commonPattern(group, separators), group))
		} else {
			for i, f := range group {
				subjects = append(subjects, newSubject(f.pattern, group[i:i+1]))
			}
		}
	}
	return subjects
}

func newSubject(pattern string, families []*family) *subject {
	s := &subject{pattern: pattern, families: families, about: families[0].about}
	for _, f := range families {
		s.keys = append(s.keys, f.keys...)
	}
	slices.SortStableFunc(s.keys, func(a, b *key) int { return cmp.Compare(a.priority, b.priority) })
	s.bytes = bytesOf(s.keys)
	return s
}

// typesOf returns a text that differs between families whose values call for different steps.
func typesOf(f *family) string {
	var types []byte
	for typ, keys := range f.stats.Types {
		if keys > 0 {
			types = append(types, byte(typ))
		}
	}
	if format := f.about.Format; format.Native() || format.Compressed() || format == content.Integer {
		return string(types) + string(format)
	}
	return string(types)
}

// segmentsOf cuts a pattern into words and the separators between them, in turn.
func segmentsOf(pattern string, separators []string) (segments []string) {
	start := 0
	for at := 0; at < len(pattern); at++ {
		for _, separator := range separators {
			if separator != "" && at >= start && strings.HasPrefix(pattern[at:], separator) {
				segments, start = append(segments, pattern[start:at], separator), at+len(separator)
			}
		}
	}
	return append(segments, pattern[start:])
}

// skeletonOf keeps the first word of a pattern, its separators and its ids.
func skeletonOf(segments []string) string {
	var skeleton strings.Builder
	named := false
	for i, segment := range segments {
		if i%2 == 1 || !named || segment == "*" {
			skeleton.WriteString(segment)
		}
		named = named || i%2 == 0 && segment != "" && segment != "*"
		skeleton.WriteByte(0)
	}
	return skeleton.String()
}

func commonPattern(families []*family, separators []string) string {
	common := segmentsOf(families[0].pattern, separators)
	for _, f := range families[1:] {
		for i, segment := range lists.Head(segmentsOf(f.pattern, separators), len(common)) {
			if segment != common[i] {
				common[i] = "*"
			}
		}
	}
	return strings.Join(common, "")
}
