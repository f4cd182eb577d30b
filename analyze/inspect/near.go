package inspect

import "bytes"

const (
	mostEdits     = 2
	shortestAffix = 4
	notNear       = 1 << 30
)

// distance scores how likely it is that name was meant by typed, the likeliest
// lowest. It runs on every key of a dump, so it looks only for one slip in one
// place, for other letter case, and for a missing start or end.
func distance(typed, name []byte) int {
	extra := len(name) - len(typed)
	if extra < -mostEdits {
		return notNear
	}
	if extra == 0 && bytes.EqualFold(typed, name) {
		return 0
	}
	shorter, start, end := min(len(typed), len(name)), 0, 0
	for start < shorter && typed[start] == name[start] {
		start++
	}
	for start+end < shorter && typed[len(typed)-1-end] == name[len(name)-1-end] {
		end++
	}
	switch differing := max(len(typed), len(name)) - start - end; {
	case differing <= mostEdits && start+end > differing:
		return differing
	case len(typed) >= shortestAffix && (start == len(typed) || bytes.HasSuffix(name, typed)):
		return extra
	}
	return notNear
}
