//go:build unix && !linux

package access

import "os"

// copyACL copies nothing. On macOS the group bits are the group's own, whatever the access list says.
func copyACL(*os.File, string, bool) bool { return true }
