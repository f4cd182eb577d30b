package redisconf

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

// Read reads a redis.conf or valkey.conf, and the files that it includes.
// It resolves relative paths as would a server started in the file's folder.
func Read(path string) (*Config, error) {
	p := newParser()
	p.workDir = filepath.Dir(path)
	return p.result(p.readFile(path))
}

// Parse reads a redis.conf or valkey.conf that includes no other file.
// Errors never quote an unrelated directive, which could hold a password.
func Parse(r io.Reader) (*Config, error) {
	p := newParser()
	return p.result(p.read(r))
}

type parser struct {
	config    Config
	workDir   string   // the server's working folder, which each dir directive changes
	reading   []string // the files that are open, outermost first
	bytesLeft int64
	filesRead int
}

func newParser() *parser {
	return &parser{config: Default(), bytesLeft: maxConfigBytes}
}

func (p *parser) result(err error) (*Config, error) {
	if err != nil {
		return nil, err
	}
	return &p.config, nil
}

func (p *parser) readFile(path string) error {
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

func (p *parser) read(r io.Reader) error {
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

func (p *parser) readLine(words []string) error {
	if len(words) == 0 || strings.HasPrefix(words[0], "#") {
		return nil
	}
	name, args := strings.ToLower(unquote(words[0])), words[1:]
	if !isDirective(name) || len(args) == 0 && name != "save" || len(args) > 0 && args[0] == "=" {
		return errors.New(`not a line of a redis.conf, which reads like "maxmemory 4gb"`)
	}
	if isCommand(name, args) {
		return errors.New(`a command, where a redis.conf has one directive to a line, such as "maxmemory 4gb"`)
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

// isCommand recognises a pasted command line or CONFIG SET, whose settings would otherwise be passed over in silence.
func isCommand(name string, args []string) bool {
	takesAnyText := slices.Contains([]string{"loadmodule", "requirepass", "masterauth", "primaryauth"}, name) ||
		strings.HasSuffix(name, "-pass") || strings.Contains(name, ".")
	for _, arg := range args {
		if arg[0] == '#' {
			break
		}
		if flag, ok := strings.CutPrefix(unquote(arg), "--"); ok && isDirective(flag) && !takesAnyText {
			return true
		}
	}
	return slices.Contains([]string{"config", "redis-server", "valkey-server", "redis-cli", "valkey-cli"}, name)
}

func unquote(text string) string {
	if last := len(text) - 1; last > 0 && text[0] == text[last] && (text[0] == '"' || text[0] == '\'') {
		return text[1:last]
	}
	return text
}

func (p *parser) apply(name, value string) (err error) {
	c := &p.config
	if i := slices.Index(limitNames[:], name); i > 0 {
		*c.Field(Limit(i)), err = units.ParseSize(value)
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
	case "dir":
		p.workDir = p.resolve(value)
	case "include":
		err = p.include(value)
	}
	return err
}

// applyBufferLimits reads runs of class, hard limit, soft limit and seconds.
func (p *parser) applyBufferLimits(words []string) (err error) {
	for ; len(words) >= 4 && err == nil; words = words[4:] {
		if class := unquote(words[0]); class == "replica" || class == "slave" {
			p.config.ReplicaBuffer, err = units.ParseSize(unquote(words[1]))
		}
	}
	return err
}

func (p *parser) resolve(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(p.workDir, path)
}

func (p *parser) include(pattern string) error {
	if len(p.reading) == 0 {
		return errors.New("only a configuration that is read from a file can include another")
	}
	paths, err := p.expand(pattern)
	if errors.Is(err, os.ErrNotExist) && !filepath.IsAbs(pattern) {
		return fmt.Errorf("%w; a server looks in the folder that it was started in, or that dir has named", err)
	}
	for i := 0; i < len(paths) && err == nil; i++ {
		err = p.readFile(paths[i])
	}
	return err
}

// expand returns the files that an include names.
func (p *parser) expand(pattern string) ([]string, error) {
	const wildcards = "*?["
	path := p.resolve(pattern)
	if !strings.ContainsAny(pattern, wildcards) {
		_, err := os.Stat(path)
		return []string{path}, err
	}
	// A server accepts a pattern that matches nothing, but a missing folder
	// means that the configuration was copied here without its other parts.
	if _, err := os.Stat(filepath.Dir(path)); err != nil && !strings.ContainsAny(filepath.Dir(pattern), wildcards) {
		return nil, err
	}
	matches, err := filepath.Glob(strings.ReplaceAll(path, "[!", "[^"))
	return slices.DeleteFunc(matches, func(match string) bool { return isHidden(match, path) }), err
}

// isHidden reports whether a wildcard matched a leading dot, which in the servers' glob(3) it cannot.
func isHidden(match, pattern string) bool {
	for ; filepath.Dir(pattern) != pattern; match, pattern = filepath.Dir(match), filepath.Dir(pattern) {
		if filepath.Base(match)[0] == '.' && filepath.Base(pattern)[0] != '.' {
			return true
		}
	}
	return false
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
