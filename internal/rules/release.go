package rules

import (
	"fmt"
	"strings"

	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/aggregate"
	"github.com/rdblens/rdblens/parser"
)

func (j *judge) sourceOf(k *summary.Key) *aggregate.SourceSummary {
	name := k.Details().Source
	for i := range j.Sources {
		if j.Sources[i].Name == name {
			return &j.Sources[i]
		}
	}
	return &j.Sources[0]
}

// hasRedis reports whether the server has the commands of a Redis release.
func hasRedis(s *aggregate.SourceSummary, major, minor int) bool {
	version := s.Version
	if s.Server != parser.ServerRedis {
		return true
	} else if version == "" {
		_, version, _ = strings.Cut(s.Model.Name, "-")
	}
	var hasMajor, hasMinor int
	_, _ = fmt.Sscanf(version, "%d.%d", &hasMajor, &hasMinor) // what does not parse counts as oldest
	return hasMajor > major || hasMajor == major && hasMinor >= minor
}

func client(s *aggregate.SourceSummary) string {
	if strings.HasPrefix(s.Model.Name, parser.ServerValkey) {
		return "valkey-cli"
	}
	return "redis-cli"
}

// freesLazily reports whether the server frees expired keys in the background unless told otherwise, as Valkey has since 8.0.
func freesLazily(s *aggregate.SourceSummary) bool {
	return s.Server == parser.ServerValkey && !strings.HasPrefix(s.Version, "7.")
}
