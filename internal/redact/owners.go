package redact

import (
	"crypto/sha256"
	"fmt"

	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/aggregate"
	"github.com/rdblens/rdblens/keyname"
)

// Owner makes up a name for an owner that comes from key names, from its position in a list.
func Owner(position int) string { return fmt.Sprint("*", aggregate.SerialMark, position+1) }

// redactOwners hides the owners that come from key names, and the globs. One rule that may
// give any owner stands in for them, with a digest that tells whether two reports had the same.
func redactOwners(s *aggregate.Summary) {
	if s.Owners == nil {
		return
	}
	for i := range s.Owners.Rows {
		if row := &s.Owners.Rows[i]; row.FromNames {
			row.Name = keyname.Bytes(Owner(i))
		}
	}
	digest := sha256.Sum256(fmt.Appendf(nil, "%q", s.Settings.Owners))
	s.Settings.Owners = summary.OwnerRules{{Glob: fmt.Sprintf("%s %x *", hidden, digest[:8]), Owner: "$1"}}
}
