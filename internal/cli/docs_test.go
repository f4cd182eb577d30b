package cli_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdblens/rdblens/fixtures"
)

// A shownCommand is a line of the docs that starts with "$ ", and the output shown under it.
type shownCommand struct {
	line   string
	output []string
}

func shownCommands(page string) (commands []shownCommand) {
	indent, inside := "", false
	for line := range strings.SplitSeq(page, "\n") {
		if before, command, found := strings.Cut(line, "$ "); found && (before == "" || before == "    ") {
			commands, indent, inside = append(commands, shownCommand{line: command}), before, true
			continue
		}
		shown, indented := strings.CutPrefix(line, indent)
		if inside = inside && (indented || line == "") && !strings.HasPrefix(line, "```"); inside {
			last := &commands[len(commands)-1]
			last.output = append(last.output, shown)
		}
	}
	return commands
}

// TestDocumentedCommands runs each page's commands in a folder with the
// fixtures. What the page shows must be printed, in that order. A line of
// "..." stands for lines left out, and a final "…" for the rest of a line.
func TestDocumentedCommands(t *testing.T) {
	if _, err := exec.LookPath("bash"); err != nil || runtime.GOOS == "windows" {
		t.Skip("the examples are written for bash")
	}
	ran := 0
	for _, page := range docPages(t) {
		folder := t.TempDir()
		require.NoError(t, os.CopyFS(folder, os.DirFS(fixtures.Path("."))))
		require.NoError(t, os.Symlink(".", filepath.Join(folder, "fixtures")))
		for _, shown := range shownCommands(string(contentsOf(t, page))) {
			shell := exec.Command("bash", "-c", strings.Replace(shown.line, "go run .", "rdblens", 1))
			shell.Dir, shell.Env = folder, append(os.Environ(), "GORACE=atexit_sleep_ms=0")
			printed, err := shell.CombinedOutput()
			if strings.Join(shown.output, "") == "" {
				assert.NoError(t, err, "%s: %s: %s", page, shown.line, printed)
			}
			assertShows(t, "\n"+string(printed), shown, page)
			ran++
		}
	}
	assert.Greater(t, ran, 10)
}

func assertShows(t *testing.T, printed string, shown shownCommand, page string) {
	for _, line := range shown.output {
		if trimmed := strings.TrimSpace(line); trimmed == "" || trimmed == "..." {
			continue
		}
		start, cut := strings.CutSuffix(line, "…")
		want := "\n" + start
		if !cut {
			want += "\n"
		}
		at := strings.Index(printed, want)
		if !assert.GreaterOrEqual(t, at, 0, "%s: %s\ndoes not go on to print\n%s\nbut%s", page, shown.line, line, printed) {
			return
		}
		printed = printed[at+1+len(start):]
	}
}

func docPages(t *testing.T) []string {
	pages, err := filepath.Glob("../../docs/*.md")
	require.NoError(t, err)
	return append(pages, "../../README.md")
}

func TestDocsLinkToWhatExists(t *testing.T) {
	link := regexp.MustCompile(`\]\(([^):#]+)(?:#([^)]+))?\)`)
	for _, page := range docPages(t) {
		for _, match := range link.FindAllStringSubmatch(string(contentsOf(t, page)), -1) {
			target := filepath.Join(filepath.Dir(page), match[1])
			if _, err := os.Stat(target); assert.NoError(t, err, page) && match[2] != "" {
				assert.Regexp(t, `(?im)^#+ `+strings.ReplaceAll(match[2], "-", "[- ]")+`$`, string(contentsOf(t, target)), "%s: %s", page, match[0])
			}
		}
	}
}

// TestDocumentedFlagsExist covers the examples that cannot run as they stand, such as those on dump.rdb.
func TestDocumentedFlagsExist(t *testing.T) {
	example, flag := regexp.MustCompile("(?m)(?:^ *|`)rdblens (\\w+)([^|`#\\n]*)"), regexp.MustCompile(` (--[a-z-]+)`)
	overview := stdoutOf(t, "--help")
	for _, page := range docPages(t) {
		for _, match := range example.FindAllStringSubmatch(string(contentsOf(t, page)), -1) {
			help := overview
			if strings.Contains(overview, "\n  "+match[1]+" ") {
				help = stdoutOf(t, "help", match[1])
			}
			for _, used := range flag.FindAllStringSubmatch(match[2], -1) {
				assert.True(t, strings.Contains(help, used[1]+" "), "%s: %s: no flag %s", page, match[0], used[1])
			}
		}
	}
}
