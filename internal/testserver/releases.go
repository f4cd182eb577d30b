// Package testserver runs real Redis and Valkey servers for tests, fixtures
// and benchmarks. Each server listens on a unix socket in its own temporary
// folder.
//
// A release such as "redis-7.2.11" is looked for in the folder of that name
// under $RDBLENS_SERVERS, which defaults to rdblens/servers in the user's cache
// folder. The script .ci/install puts all of them there.
package testserver

import (
	"os"
	"path/filepath"
	"strings"
)

// Releases lists the servers that the project is tested against, oldest first
// within each product.
var Releases = []string{
	"redis-6.2.6", "redis-7.0.12", "redis-7.2.11", "redis-7.4.7", "redis-8.6.2", "redis-8.8.0",
	"valkey-9.0.3", "valkey-9.1.0",
}

// Debian stands for the distribution's own redis-server, which uses the system's jemalloc.
const Debian = "redis-debian"

// ServerPath returns the path of a release's redis-server or valkey-server.
func ServerPath(release string) string { return programPath(release, "server") }

// CLIPath returns the path of a release's redis-cli or valkey-cli.
func CLIPath(release string) string { return programPath(release, "cli") }

// CheckRDBPath returns the path of a release's redis-check-rdb or valkey-check-rdb.
func CheckRDBPath(release string) string { return programPath(release, "check-rdb") }

func programPath(release, program string) string {
	if release == Debian {
		return "/usr/bin/redis-" + program
	}
	root := os.Getenv("RDBLENS_SERVERS")
	if root == "" {
		// Without a cache folder the path is relative, and running it fails by name.
		cache, _ := os.UserCacheDir()
		root = filepath.Join(cache, "rdblens", "servers")
	}
	product, _, _ := strings.Cut(release, "-")
	return filepath.Join(root, release, "bin", product+"-"+program)
}
