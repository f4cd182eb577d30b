package replay

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"sync/atomic"
	"time"

	"github.com/rdblens/rdblens/internal/access"
	"github.com/rdblens/rdblens/internal/lists"
	"github.com/rdblens/rdblens/internal/units"
	"github.com/rdblens/rdblens/parser"
)

const (
	logName    = "appendonly.aof"
	dumpName   = "dump.rdb"
	configName = "server.conf"
)

// A server will not start without listening somewhere, so it gets a socket in the private folder.
// Scripts could call MIGRATE. Payloads are checked deeply, since a crafted one could corrupt the server's memory.
const config = `port 0
unixsocket socket
unixsocketperm 700
save ""
appendonly yes
aof-load-truncated no
rename-command MIGRATE ""
sanitize-dump-payload yes
proto-max-bulk-len 1024gb
`

// A load is one run of a server, and what its output showed.
type load struct {
	server   server
	folder   *folder
	snapshot *parser.Snapshot

	line          []byte
	failed        int64  // the number of commands that it answered with an error
	firstFailed   string // the name of one
	miscounted    int64  // sums in hash fields that were due
	reason        string // why it could not go on
	lacksMemory   bool
	lacksDisk     bool
	lastComplaint string
	loading       bool
	serving       atomic.Bool // it got past the SHUTDOWN
}

func (l *load) run(databases int, modules []string) error {
	text := fmt.Sprintf("%sdatabases %d\n", config, max(databases, 16))
	for _, module := range modules {
		path, err := filepath.Abs(module)
		if err != nil {
			return err
		}
		text += `loadmodule "` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace(path) + "\"\n"
	}
	if err := os.WriteFile(l.folder.file(configName), []byte(text), access.Private); err != nil {
		return noRoom(err)
	}
	free := freeMemory()
	// used-mem counts buffers too, so only a wide gap is certain.
	if l.snapshot != nil && free > 0 && l.snapshot.UsedMemory/2 > free {
		return l.tooLittleMemory(free)
	}
	err := l.wait(free)
	_, unsaved := os.Stat(l.folder.file(dumpName))
	switch {
	case unsaved == nil: // it gets its name only once it is whole
		return nil
	case l.serving.Load():
		return l.cannotReplay("it did not save")
	case l.lacksMemory || err != nil && strings.HasSuffix(err.Error(), "signal: killed"):
		return l.tooLittleMemory(free)
	case l.lacksDisk:
		return noRoom(fmt.Errorf("%s ran out of room", l.server))
	case l.reason != "":
		return l.cannotReplay(l.reason)
	}
	return l.cannotReplay(strings.TrimSuffix(fmt.Sprintf("it stopped (%v): %s", cmp.Or(err, unsaved), l.lastComplaint), ": "))
}

// wait runs the server to its end, but stops it before it takes the last of the machine's memory.
func (l *load) wait(freeAtStart int64) error {
	const interval, reserve = 50 * time.Millisecond, 128 << 20
	cmd := exec.Command(l.server.path, l.folder.file(configName))
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = l, l, 15*time.Second // lines that are not read by then are lost
	// The system ends the child with the thread that started it.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if err := l.folder.start(cmd); err != nil {
		return err
	}
	done, starved := make(chan error), false
	go func() { done <- cmd.Wait() }()
	for tick := time.Tick(interval); ; {
		select {
		case err := <-done:
			l.lacksMemory = l.lacksMemory || starved
			return err
		case <-tick:
			if starved = starved || freeMemory() < min(reserve, freeAtStart/2); starved || l.serving.Load() {
				_ = cmd.Process.Kill() // fails only if it has ended
			}
		}
	}
}

// Write takes the server's output.
func (l *load) Write(p []byte) (int, error) {
	const longest = 1024
	for piece := range bytes.Lines(p) {
		if l.line = append(l.line, lists.Head(piece, longest-len(l.line))...); piece[len(piece)-1] == '\n' {
			l.note(strings.TrimSpace(string(l.line)))
			l.line = l.line[:0]
		}
	}
	return len(p), nil
}

var (
	failedCommand  = regexp.MustCompile(`after processing the command '([\w.|-]+)'$`)
	unknownCommand = regexp.MustCompile(`Unknown command '([\w.-]+)'`)
	missingModule  = regexp.MustCompile(`no matching module(?: type)? '([\w-]+)'`)
	crashed        = regexp.MustCompile(`BUG REPORT START|Internal error in RDB reading`)
)

// note looks for known lines. Others may quote values, and only those of a server that never began to load are repeated.
func (l *load) note(line string) {
	found := func(pattern *regexp.Regexp) string {
		if match := pattern.FindStringSubmatch(line); match != nil {
			return match[1]
		}
		return ""
	}
	reason := ""
	switch {
	case strings.Contains(line, "sending an error to its AOF-loading-client"):
		switch name := strings.ToUpper(found(failedCommand)); {
		case name == "EVAL" && strings.Contains(line, dueField):
			l.miscounted++
		case name == "DEBUG": // it lacks the switch of showDueFields
		case name != "EVAL" && name != "EVALSHA" || strings.Contains(line, "NOSCRIPT"): // a script that fails after writing is logged too, and fails again
			l.failed, l.firstFailed = l.failed+1, cmp.Or(l.firstFailed, name)
		}
	case strings.Contains(line, "Out Of Memory"), strings.Contains(line, "Out of memory"):
		l.lacksMemory = true
	case strings.Contains(line, "No space left"), strings.Contains(line, "quota exceeded"), strings.Contains(line, "File too large"):
		l.lacksDisk = true
	case found(unknownCommand) != "":
		reason = "it lacks the command " + found(unknownCommand)
	case found(missingModule) != "":
		reason = "it lacks the module of the type " + found(missingModule)
	case strings.Contains(line, "RDB format version"), strings.Contains(line, "Wrong signature"), strings.Contains(line, "Bad file format"):
		reason = "it does not know the format of the snapshot"
	case crashed.MatchString(line):
		reason = "it stopped at data that it cannot read, which is damaged or too new for it"
	case strings.Contains(line, "eady to accept connections"):
		l.serving.Store(true)
	case strings.Contains(line, "Server initialized"):
		l.loading, l.lastComplaint = true, ""
	case line != "" && !l.loading:
		l.lastComplaint = line
	}
	l.reason = cmp.Or(l.reason, reason)
}

func (l *load) cannotReplay(why string) error {
	return fmt.Errorf("%s %w: %s. It needs %s", l.server, ErrServer, why, l.needed())
}

func (l *load) needed() string {
	const modules = ", or a later one, with the same modules"
	if l.snapshot == nil || l.snapshot.Version == "" {
		return "the release that wrote the log" + modules
	}
	return server{version: l.snapshot.Version, valkey: l.snapshot.Server == parser.ServerValkey}.String() + ", which wrote the log" + modules
}

func (l *load) doubt() error {
	if l.failed == 0 && l.miscounted > 0 {
		return fmt.Errorf("%s gets HINCRBY wrong for a hash field whose deadline has passed by today, and did so %s. It needs Redis 8.6 or later",
			l.server, units.Of(l.miscounted, "time"))
	} else if l.failed == 0 {
		return nil
	}
	return fmt.Errorf("%s answered %s with an error, first %s. The log is damaged or lacks its start, or it needs %s",
		l.server, units.Of(l.failed, "command"), cmp.Or(l.firstFailed, "one of unknown name"), l.needed())
}

func (l *load) tooLittleMemory(free int64) error {
	text := "too little memory: " + l.server.String() + " has to hold all of the data, and needs about as much as the server that wrote the log"
	if l.snapshot != nil && l.snapshot.UsedMemory > 0 {
		text += ", which used " + units.Size(l.snapshot.UsedMemory) + " before the later writes"
	}
	if free > 0 {
		text += "; at most " + units.Size(free) + " is free here"
	}
	return errors.New(text)
}
