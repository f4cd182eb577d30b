package cli

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/analyze/redisconf"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/aggregate"
	"github.com/rdblens/rdblens/internal/filters"
)

// eachFileBelow visits the Go files of the packages that this one builds on.
func eachFileBelow(t *testing.T, visit func(path string, file *ast.File)) {
	require.NoError(t, filepath.WalkDir("../..", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && slices.Contains([]string{".git", "cli", "bench", "fixtures", "scripts", "testdata", "testserver", "gentable"}, entry.Name()) {
			return filepath.SkipDir
		}
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, 0)
		if err == nil {
			visit(path, file)
		}
		return err
	}))
}

func textOf(node ast.Node) (text string, isText bool) {
	if literal, ok := node.(*ast.BasicLit); ok && literal.Kind == token.STRING {
		text, _ = strconv.Unquote(literal.Value)
		return text, true
	}
	return "", false
}

func TestOnlyThisPackageNamesFlagsAndCommands(t *testing.T) {
	var names []string
	for _, command := range commands() {
		names = append(names, command.name)
	}
	ours := regexp.MustCompile(`(^|[^\w-])--[a-z%][a-z-]|rdblens (%s|` + strings.Join(names, "|") + `)\b`)
	ofOtherPrograms := regexp.MustCompile(`(zstd|dramatiq|artisan) [^;)]*|--version`)
	eachFileBelow(t, func(path string, file *ast.File) {
		for node := range ast.Preorder(file) {
			if text, ok := textOf(node); ok {
				assert.NotRegexp(t, ours, ofOtherPrograms.ReplaceAllString(text, ""), "%s should call wording.Say", path)
			}
		}
	})
}

// sayCalls returns the phrases that are given to wording.Say under a node, and whether one is said without a call of any function.
func sayCalls(root ast.Node) (said []string, atOnce bool) {
	ast.PreorderStack(root, nil, func(node ast.Node, above []ast.Node) bool {
		if call, ok := node.(*ast.CallExpr); ok {
			if function, ok := call.Fun.(*ast.SelectorExpr); ok && function.Sel.Name == "Say" {
				if text, ok := textOf(call.Args[0]); ok {
					said = append(said, text)
				}
				atOnce = atOnce || !slices.ContainsFunc(above, func(n ast.Node) bool { _, inFunction := n.(*ast.BlockStmt); return inFunction })
			}
		}
		return true
	})
	return said, atOnce
}

func TestEveryPhraseHasTheCommandsWords(t *testing.T) {
	other := summary.Settings{
		Sizing: summary.Sizing{Target: "redis-7.2", Config: new(redisconf.Default()), Allocator: summary.SystemJemalloc}, Patterns: []string{"*"},
	}
	said := aggregate.Differences(new(analyze.DefaultSettings()), &other)
	require.Len(t, filterFlags, len(filters.Fields))
	for i, field := range filters.Fields {
		assert.Equal(t, field.Name, filterFlags[i].field)
		said = append(said, field.Name)
	}
	eachFileBelow(t, func(path string, file *ast.File) {
		more, atOnce := sayCalls(file)
		assert.False(t, atOnce, "%s says a phrase before the command has given its own", path)
		said = append(said, more...)
	})
	slices.Sort(said)
	assert.Equal(t, slices.Sorted(maps.Keys(phrases)), slices.Compact(said))
}
