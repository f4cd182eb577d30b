package replay

import (
	"cmp"
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"time"

	"github.com/rdblens/rdblens/parser"
)

// A server is a program that can do the replaying.
type server struct {
	path, version string
	major, minor  int
	valkey        bool
}

func (s server) String() string {
	if s.valkey {
		return "Valkey " + s.version
	}
	return "Redis " + s.version
}

func (s server) atLeast(major, minor int) bool {
	return slices.Compare([]int{s.major, s.minor}, []int{major, minor}) >= 0
}

// findServers returns the named program or else those on the PATH, at least one.
func findServers(named string) (servers []server, failure error) {
	names := []string{"redis-server", "valkey-server"}
	if named != "" {
		names = []string{named}
	}
	for _, name := range names {
		path, err := exec.LookPath(name)
		if err != nil && named == "" {
			continue
		}
		var s server
		if err == nil {
			s, err = identify(path)
		}
		if failure = cmp.Or(failure, err); err == nil {
			servers = append(servers, s)
		}
	}
	if servers == nil {
		return nil, cmp.Or(failure, ErrNoServer)
	}
	return servers, nil
}

var versionLine = regexp.MustCompile(`^(Redis server|Valkey server|Server) v=((\d+)\.(\d+)[\d.]*)`)

func identify(path string) (server, error) {
	path, err := filepath.Abs(path) // links are left alone: one program may go by several names
	if err != nil {
		return server{}, err
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	out, _ := exec.CommandContext(ctx, path, "--version").Output() // what it printed decides
	match := versionLine.FindStringSubmatch(string(out))
	if match == nil {
		return server{}, fmt.Errorf("%s does not answer --version as redis-server or valkey-server does", path)
	}
	s := server{path: path, version: match[2], valkey: match[1] != "Redis server"}
	s.major, _ = strconv.Atoi(match[3])
	s.minor, _ = strconv.Atoi(match[4])
	if !s.atLeast(6, 2) {
		return s, fmt.Errorf("%s is %s, which is too old: replay needs Redis 6.2 or later, or Valkey", path, s)
	}
	return s, nil
}

// server prefers the product that wrote the log.
func (r *Replay) server() server {
	valkey := r.Snapshot != nil && r.Snapshot.Server == parser.ServerValkey
	return r.servers[max(slices.IndexFunc(r.servers, func(s server) bool { return s.valkey == valkey }), 0)]
}
