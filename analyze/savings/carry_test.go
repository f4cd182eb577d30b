//go:build servers

package savings_test

import (
	"crypto/md5"
	"fmt"
	"hash/crc32"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rdblens/rdblens/analyze/savings"
	"github.com/rdblens/rdblens/internal/testserver"
)

// An operator carries out steps on a server, from what the plan says of them.
type operator struct {
	t *testing.T
	*testserver.Server
}

func (o operator) run(commands [][]any) (replies []any) {
	for some := range slices.Chunk(commands, 2000) {
		more, err := o.Pipeline(some)
		require.NoError(o.t, err)
		replies = append(replies, more...)
	}
	return replies
}

func (o operator) do(args ...any) any { return o.run([][]any{args})[0] }

// each runs a command on each key.
func (o operator) each(names []string, command func(name string) []any) []any {
	var commands [][]any
	for _, name := range names {
		commands = append(commands, command(name))
	}
	return o.run(commands)
}

func texts(reply any) (list []string) {
	for _, item := range reply.([]any) {
		list = append(list, item.(string))
	}
	return list
}

func (o operator) keys(glob string) []string {
	return slices.Sorted(slices.Values(texts(o.do("KEYS", glob))))
}

func (o operator) values(names []string) []string {
	return texts(o.each(names, func(name string) []any { return []any{"GET", name} }))
}

// commandsFor returns what takes a step on the server's keys, but for any settings, which need a restart.
func (o operator) commandsFor(step *savings.Step) [][]any {
	if step.Measure == "config" {
		return nil
	}
	measures := map[string]func(*savings.Step, []string) [][]any{
		"compress": o.compress, "dedupe": o.dedupe, "bucket": o.bucket, "shorten": o.shorten,
		"leftovers": o.leftovers, "cold": o.cold, "trim": o.trim,
	}
	if names := o.keys(string(step.Subject)); len(names) > 0 {
		return measures[step.Measure](step, names)
	}
	return nil
}

func (o operator) compress(step *savings.Step, names []string) (commands [][]any) {
	add := func(value string, command ...any) {
		if int64(len(value)) >= step.ShortestElement {
			commands = append(commands, append(command, value))
		}
	}
	switch o.do("TYPE", names[0]) {
	case "string":
		for i, value := range o.values(names) {
			add(value, "EVAL", "redis.call('SET', KEYS[1], ARGV[1], 'KEEPTTL')", 1, names[i])
		}
	case "hash":
		for i, reply := range o.each(names, func(name string) []any { return []any{"HGETALL", name} }) {
			for pair := range slices.Chunk(texts(reply), 2) {
				add(pair[1], "HSET", names[i], pair[0])
			}
		}
	default:
		for i, reply := range o.each(names, func(name string) []any { return []any{"LRANGE", name, 0, -1} }) {
			o.do("DEL", names[i])
			for _, item := range texts(reply) { // all are long enough
				add(item, "RPUSH", names[i])
			}
		}
	}
	o.compressLastArguments(commands, step.DictionaryBytes)
	return commands
}

// compressLastArguments uses the reference implementation, which is what most applications link to.
func (o operator) compressLastArguments(commands [][]any, dictionaryBytes int64) {
	dir, dictionary := o.t.TempDir(), filepath.Join(o.t.TempDir(), "dictionary")
	zstd := func(args ...string) {
		out, err := exec.Command("zstd", append([]string{"-q", "-3", "--no-check", "-r", dir}, args...)...).CombinedOutput()
		require.NoError(o.t, err, "%s", out)
	}
	for i, command := range commands {
		require.NoError(o.t, os.WriteFile(filepath.Join(dir, strconv.Itoa(i)), []byte(command[len(command)-1].(string)), 0o600))
	}
	if dictionaryBytes > 0 {
		zstd("--train", fmt.Sprint("--maxdict=", dictionaryBytes), "-o", dictionary)
		zstd("-D", dictionary)
	} else {
		zstd()
	}
	for i, command := range commands {
		frame, err := os.ReadFile(filepath.Join(dir, fmt.Sprint(i, ".zst")))
		require.NoError(o.t, err)
		if last := len(command) - 1; len(frame) < len(command[last].(string)) {
			command[last] = string(frame)
		}
	}
}

func (o operator) dedupe(_ *savings.Step, names []string) (commands [][]any) {
	for i, value := range o.values(names) {
		sum := md5.Sum([]byte(value))
		commands = append(commands, []any{"SET", string(sum[:]), value}, []any{"SET", names[i], string(sum[:]), "KEEPTTL"})
	}
	return commands
}

// idsOf returns what stands for the stars of a pattern in a name.
func idsOf(pattern string) func(name string) []string {
	re := regexp.MustCompile("^" + strings.ReplaceAll(regexp.QuoteMeta(pattern), `\*`, "(.*)") + "$")
	return func(name string) []string { return re.FindStringSubmatch(name)[1:] }
}

func withIDs(pattern string, ids ...string) string {
	for _, id := range ids {
		pattern = strings.Replace(pattern, "*", id, 1)
	}
	return pattern
}

func (o operator) bucket(step *savings.Step, names []string) (commands [][]any) {
	ids := idsOf(string(step.Subject))
	for i, value := range o.values(names) {
		field := ids(names[i])[0]
		hash, _ := strconv.ParseInt(field, 10, 64)
		if step.Buckets > 0 {
			hash = int64(crc32.ChecksumIEEE([]byte(field))) % step.Buckets
		} else {
			hash, field = hash/step.BucketSize, fmt.Sprint(hash%step.BucketSize)
		}
		commands = append(commands, []any{"HSET", withIDs(string(step.Subject), fmt.Sprint("#", hash)), field, value}, []any{"DEL", names[i]})
	}
	return commands
}

func (o operator) shorten(step *savings.Step, names []string) (commands [][]any) {
	if ids := idsOf(string(step.Subject)); step.RenameTo != "" {
		deadlines := o.each(names, func(name string) []any { return []any{"PTTL", name} })
		for i, value := range o.each(names, func(name string) []any { return []any{"DUMP", name} }) { // RENAME cannot cross slots
			renamed := withIDs(string(step.RenameTo), ids(names[i])...)
			commands = append(commands, []any{"RESTORE", renamed, max(deadlines[i].(int64), 0), value}, []any{"DEL", names[i]})
		}
		return commands
	}
	for i, reply := range o.each(names, func(name string) []any { return []any{"HGETALL", name} }) {
		for pair := range slices.Chunk(texts(reply), 2) {
			if short, ok := step.RenameFields[pair[0]]; ok {
				commands = append(commands, []any{"HSET", names[i], short, pair[1]}, []any{"HDEL", names[i], pair[0]})
			}
		}
	}
	return commands
}

func (o operator) leftovers(step *savings.Step, names []string) (commands [][]any) {
	queue := strings.TrimSuffix(string(step.Subject), "*")
	completed := texts(o.do("ZRANGE", queue+"completed", 0, -1))
	listed := append(texts(o.do("LRANGE", queue+"wait", 0, -1)), completed...)
	for _, name := range names {
		id := strings.TrimPrefix(name, queue)
		switch _, err := strconv.Atoi(id); {
		case step.Framework == "celery", strings.HasPrefix(name, "rq:results:"), step.Leftovers == "orphaned" && err == nil && !slices.Contains(listed, id):
			commands = append(commands, []any{"DEL", name})
		case step.Leftovers == "finished" && slices.Contains(completed, id):
			commands = append(commands, []any{"DEL", name}, []any{"ZREM", queue + "completed", id})
		}
	}
	return commands
}

func (o operator) cold(step *savings.Step, names []string) (commands [][]any) {
	for i, idle := range o.each(names, func(name string) []any { return []any{"OBJECT", "IDLETIME", name} }) {
		if idle.(int64) >= step.MinIdle {
			commands = append(commands, []any{"DEL", names[i]})
		}
	}
	return commands
}

func (o operator) trim(step *savings.Step, names []string) (commands [][]any) {
	var printed []string
	for _, name := range names {
		var firsts []int
		for _, reply := range o.do("XINFO", "GROUPS", name).([]any) {
			group := reply.([]any)
			id := group[slices.Index(group, any("last-delivered-id"))+1]
			if pending := o.do("XPENDING", name, group[1]).([]any); pending[0].(int64) > 0 {
				id = pending[1]
			}
			first, _ := strconv.Atoi(strings.TrimSuffix(id.(string), "-0"))
			firsts = append(firsts, first)
		}
		printed = append(printed, fmt.Sprintf("XTRIM %s MINID %d-0", name, slices.Min(firsts)))
		commands = append(commands, []any{"XTRIM", name, "MINID", slices.Min(firsts)})
	}
	if o.Port == 0 { // a plan for shards gives no commands
		require.Equal(o.t, printed, step.Commands)
	}
	return commands
}
