package testserver

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

const (
	startTimeout = 5 * time.Minute // loading a benchmark dump on a busy machine
	pollInterval = 5 * time.Millisecond
	logTailLines = 12
	portRetries  = 20
)

// ErrRefused is wrapped by the error of a server that exited instead of
// serving, because it would not load its dump or accept its configuration.
var ErrRefused = errors.New("server refused to start")

// Options configure a server. The zero value gives an empty one with default settings.
type Options struct {
	// Dump is the path of a file to load at start. It is copied, never changed.
	Dump string
	// Args are further command-line arguments, such as "--maxmemory-policy", "allkeys-lfu".
	// With "--cluster-enabled", the server gets free ports on the loopback interface.
	Args []string
}

// Server is a running server, with a client connected to it.
type Server struct {
	*Client
	Release string
	Dir     string // its working folder, which Close removes
	Socket  string
	Port    int // of a cluster node, whose bus is 10,000 higher

	process *os.Process
	exited  chan struct{}
}

// New starts a server that lasts until the test ends, or fails the test.
func New(t testing.TB, release string, opts Options) *Server {
	t.Helper()
	s, err := Start(release, opts)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	return s
}

// Start starts a server and waits until it has loaded its data. It saves only
// when told to, and accepts DEBUG. The caller must Close it.
func Start(release string, opts Options) (*Server, error) {
	// Not t.TempDir: a socket's path may be only about 100 bytes long.
	dir, err := os.MkdirTemp("", "rdb")
	if err != nil {
		return nil, err
	}
	s := &Server{Release: release, Dir: dir, Socket: filepath.Join(dir, "s")}
	// Only binding a port shows that it is free, since other tests start servers at the same time.
	err = s.start(opts)
	for range portRetries {
		if errors.Is(err, ErrRefused) && strings.Contains(s.Log(), "Address already in use") {
			err = s.start(opts)
		}
	}
	if err != nil {
		s.Close()
		return nil, fmt.Errorf("%s: %w", release, err)
	}
	return s, nil
}

func (s *Server) start(opts Options) error {
	if opts.Dump != "" {
		if err := copyFile(s.DumpPath(), opts.Dump); err != nil {
			return err
		}
	}
	log, err := os.Create(s.logPath())
	if err != nil {
		return err
	}
	defer log.Close()

	if slices.Contains(opts.Args, "--cluster-enabled") {
		s.Port = 10_000 + rand.IntN(10_000) // the bus stays below the ports that the system hands out
	}
	args := []string{"--bind", "127.0.0.1", "--port", fmt.Sprint(s.Port), "--unixsocket", s.Socket, "--dir", s.Dir, "--save", ""}
	if !strings.HasPrefix(s.Release, "redis-6.") { // always on before 7.0
		args = append(args, "--enable-debug-command", "yes")
	}
	cmd := exec.Command(ServerPath(s.Release), append(args, opts.Args...)...)
	cmd.Stdout, cmd.Stderr = log, log
	if err := cmd.Start(); err != nil {
		return fmt.Errorf("%w (.ci/install fetches the servers)", err)
	}
	s.process, s.exited = cmd.Process, make(chan struct{})
	go func() {
		_ = cmd.Wait() // the log says more than the exit status
		close(s.exited)
	}()
	return s.awaitReady()
}

func (s *Server) awaitReady() error {
	timeout := time.After(startTimeout)
	for {
		if client, err := Dial(s.Socket); err == nil {
			// A server that is still loading answers PING with an error.
			if _, err := client.Do("PING"); err == nil {
				s.Client = client
				return nil
			}
			client.Close()
		}
		select {
		case <-s.exited:
			return fmt.Errorf("%w:\n%s", ErrRefused, s.logTail())
		case <-timeout:
			return fmt.Errorf("not ready after %v:\n%s", startTimeout, s.logTail())
		case <-time.After(pollInterval):
		}
	}
}

// UsedMemory returns used_memory, once the server's timer has finished rehashing.
func (s *Server) UsedMemory() (int64, error) {
	// The size of a client's reply buffer depends on when that timer has run. So fix it, and take a new client.
	_, _ = s.Do("DEBUG", "REPLYBUFFER", "RESIZING", 0) // before 7.0 it is fixed anyway
	fresh, err := Dial(s.Socket)
	if err != nil {
		return 0, err
	}
	s.Client.Close()
	s.Client = fresh
	// The first INFO allocates its own statistics, so it takes three readings at least.
	for last := ""; ; time.Sleep(250 * time.Millisecond) {
		info, err := s.Info()
		if err != nil {
			return 0, err
		} else if info["used_memory"] == last {
			return strconv.ParseInt(last, 10, 64)
		}
		last = info["used_memory"]
	}
}

// DumpPath returns the file that SAVE writes.
func (s *Server) DumpPath() string { return filepath.Join(s.Dir, "dump.rdb") }

// SaveTo has the server write a dump, and copies it to path.
func (s *Server) SaveTo(path string) error {
	if _, err := s.Do("SAVE"); err != nil {
		return err
	}
	return copyFile(path, s.DumpPath())
}

// CLI returns a command that runs the release's own client against the server.
func (s *Server) CLI(args ...string) *exec.Cmd {
	return exec.Command(CLIPath(s.Release), append([]string{"-s", s.Socket}, args...)...)
}

// Log returns what the server has logged so far.
func (s *Server) Log() string {
	text, _ := os.ReadFile(s.logPath()) // an unreadable log is shown as an empty one
	return string(text)
}

// Close ends the server and removes its folder. It may be called more than once.
func (s *Server) Close() {
	if s.Client != nil {
		s.Client.Close()
	}
	if s.process != nil {
		_ = s.process.Kill() // fails only if it has already exited
		<-s.exited
	}
	_ = os.RemoveAll(s.Dir)
}

func (s *Server) logPath() string { return filepath.Join(s.Dir, "log") }

func (s *Server) logTail() string {
	lines := strings.Split(strings.TrimSpace(s.Log()), "\n")
	return strings.Join(lines[max(0, len(lines)-logTailLines):], "\n")
}

func copyFile(to, from string) error {
	src, err := os.Open(from)
	if err != nil {
		return err
	}
	defer src.Close()
	dst, err := os.Create(to)
	if err != nil {
		return err
	}
	_, err = io.Copy(dst, src)
	return errors.Join(err, dst.Close())
}
