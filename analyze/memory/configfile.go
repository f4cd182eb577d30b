package memory

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/rdblens/rdblens/internal/units"
)

// The stock redis.conf, with all its comments, has about 110 KB.
const (
	maxConfigBytes = 16 << 20 // with all that it includes
	maxConfigFiles = 1000
)

// ReadConfig reads a redis.conf or valkey.conf, and the files that it includes.
// A relative include is looked for beside the file that names it.
func ReadConfig(path string) (*Config, error) {
	p := newConfigParser()
	return p.result(p.readFile(path))
}

// ParseConfig reads a redis.conf or valkey.conf that includes no other file.
// Errors never quote an unrelated directive, which could hold a password.
func ParseConfig(r io.Reader) (*Config, error) {
	p := newConfigParser()
	return p.result(p.read(r))
}

type configParser struct {
	config    Config
	reading   []string // the files that are open, outermost first
	bytesLeft int64
	filesRead int
}

func newConfigParser() *configParser {
	return &configParser{config: DefaultConfig(), bytesLeft: maxConfigBytes}
}

func (p *configParser) result(err error) (*Config, error) {
	if err != nil {
		return nil, err
	}
	return &p.config, nil
}

func (p *configParser) readFile(path string) error {
	if slices.Contains(p.reading, path) {
		return fmt.Errorf("%s includes itself", path)
	}
	if p.filesRead++; p.filesRead > maxConfigFiles {
		return fmt.Errorf("a configuration may include at most %d files", maxConfigFiles)
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	p.reading = append(p.reading, path)
	defer func() { p.reading = p.reading[:len(p.reading)-1] }()
	if err := p.read(file); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

func (p *configParser) read(r io.Reader) error {
	decoded := transform.NewReader(r, unicode.BOMOverride(transform.Nop))
	text, err := io.ReadAll(io.LimitReader(decoded, p.bytesLeft+1))
	switch p.bytesLeft -= int64(len(text)); {
	case err != nil:
		return err
	case bytes.IndexByte(text, 0) >= 0:
		return errors.New("not a redis.conf: it has NUL bytes, as a binary file or UTF-16 with no byte order mark does")
	case p.bytesLeft < 0:
		return fmt.Errorf("a configuration may have at most %s", units.Size(maxConfigBytes))
	}
	number := 0
	for line := range strings.Lines(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text))) {
		number++
		if err := p.readLine(strings.Fields(line)); err != nil {
			return fmt.Errorf("line %d: %w", number, err)
		}
	}
	return nil
}

func (p *configParser) readLine(words []string) error {
	if len(words) == 0 || strings.HasPrefix(words[0], "#") {
		return nil
	}
	name, args := strings.ToLower(unquote(words[0])), words[1:]
	if !isDirective(name) || len(args) == 0 && name != "save" || len(args) > 0 && args[0] == "=" {
		return errors.New(`not a line of a redis.conf, which reads like "maxmemory 4gb"`)
	}
	if comment := slices.IndexFunc(args, func(arg string) bool { return arg[0] == '#' }); comment >= 0 {
		args = args[:comment]
	}
	name = strings.Replace(name, "-ziplist-", "-listpack-", 1)
	if err := p.apply(name, unquote(strings.Join(args, " "))); err != nil {
		return fmt.Errorf("%s: %w", unquote(words[0]), err)
	}
	return nil
}

// isDirective accepts the names of the servers' own directives and of modules'.
func isDirective(name string) bool {
	return name != "" && 'a' <= name[0] && name[0] <= 'z' && strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789-_.") == ""
}

func unquote(text string) string {
	if last := len(text) - 1; last > 0 && text[0] == text[last] && (text[0] == '"' || text[0] == '\'') {
		return text[1:last]
	}
	return text
}

func (p *configParser) apply(name, value string) (err error) {
	c := &p.config
	if i := slices.Index(settingNames[:], name); i > 0 {
		*c.limit(Setting(i)), err = units.ParseSize(value)
		return err
	}
	switch name {
	case "list-max-listpack-size":
		c.ListSize, err = parseNumber(value, math.MinInt32)
	case "list-compress-depth":
		c.CompressDepth, err = parseNumber(value, 0)
	case "array-slice-size":
		c.ArraySlice, err = parseNumber(value, 1)
	case "array-sparse-kmax":
		c.ArraySparse, err = parseNumber(value, 0)
	case "lfu-log-factor":
		c.LFULogFactor, err = parseNumber(value, 0)
	case "databases":
		c.Databases, err = parseNumber(value, 1)
	case "cluster-databases":
		c.ClusterDatabases, err = parseNumber(value, 1)
	case "maxmemory":
		c.MaxMemory, err = units.ParseSize(value)
	case "repl-backlog-size":
		c.ReplBacklog, err = units.ParseSize(value)
	case "maxmemory-policy":
		c.Policy, err = parseChoice(value, "noeviction", "allkeys-lru", "allkeys-lfu", "allkeys-lrm", "allkeys-random",
			"volatile-lru", "volatile-lfu", "volatile-lrm", "volatile-random", "volatile-ttl")
	case "cluster-enabled":
		c.Cluster, err = parseSwitch(value, "yes", "no")
	case "appendonly":
		c.AppendOnly, err = parseSwitch(value, "yes", "no")
	case "rdb-version-check":
		c.RelaxedVersions, err = parseSwitch(value, "relaxed", "strict")
	case "loadmodule":
		c.LoadsModules = true
	case "client-output-buffer-limit":
		err = p.applyBufferLimits(strings.Fields(strings.ToLower(value)))
	case "include":
		err = p.include(value)
	}
	return err
}

// applyBufferLimits reads runs of class, hard limit, soft limit and seconds.
func (p *configParser) applyBufferLimits(words []string) (err error) {
	for ; len(words) >= 4 && err == nil; words = words[4:] {
		if class := unquote(words[0]); class == "replica" || class == "slave" {
			p.config.ReplicaBuffer, err = units.ParseSize(unquote(words[1]))
		}
	}
	return err
}

func (p *configParser) include(pattern string) error {
	if len(p.reading) == 0 {
		return errors.New("only a configuration that is read from a file can include another")
	}
	paths := []string{pattern}
	if !filepath.IsAbs(pattern) {
		paths[0] = filepath.Join(filepath.Dir(p.reading[len(p.reading)-1]), pattern)
	}
	if strings.ContainsAny(pattern, "*?[") {
		// A server accepts a pattern that matches nothing, but a missing folder
		// means that the configuration was copied here without its other parts.
		folder := filepath.Dir(paths[0])
		if _, err := os.Stat(folder); err != nil && !strings.ContainsAny(folder, "*?[") {
			return err
		}
		var err error
		if paths, err = filepath.Glob(paths[0]); err != nil {
			return err
		}
	}
	for _, path := range paths {
		if err := p.readFile(path); err != nil {
			return err
		}
	}
	return nil
}

func parseNumber(text string, least int64) (int64, error) {
	number, err := strconv.ParseInt(text, 10, 32)
	if err != nil || number < least {
		return 0, fmt.Errorf("%.40q is not a whole number from %d to %d", text, least, math.MaxInt32)
	}
	return number, nil
}

func parseChoice(text string, choices ...string) (string, error) {
	if choice := strings.ToLower(text); slices.Contains(choices, choice) {
		return choice, nil
	}
	return "", fmt.Errorf("%.40q is none of %s", text, strings.Join(choices, ", "))
}

func parseSwitch(text, on, off string) (bool, error) {
	choice, err := parseChoice(text, on, off)
	return choice == on, err
}
