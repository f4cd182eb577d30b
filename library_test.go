package main

import (
	"bytes"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdblens/rdblens/fixtures"
	"github.com/rdblens/rdblens/internal/cli"
)

func TestAnotherModuleGetsWhatTheCommandPrints(t *testing.T) {
	root, err := os.Getwd()
	require.NoError(t, err)
	module := t.TempDir()
	require.NoError(t, os.CopyFS(module, os.DirFS("testdata/program")))
	for name, text := range map[string]string{
		"go.mod":  "module example.com/program\n\ngo 1.26.0\n",
		"go.work": fmt.Sprintf("go 1.26.0\n\nuse .\nuse %q\n", root),
	} {
		require.NoError(t, os.WriteFile(filepath.Join(module, name), []byte(text), 0o644))
	}
	shards := []string{fixtures.Path("cluster/shard0.rdb"), fixtures.Path("cluster/shard1.rdb"), fixtures.Path("cluster/shard2.rdb")}

	printed := func(format string) string {
		program := exec.Command("go", append([]string{"run", ".", format, "*1*", ":"}, shards...)...)
		program.Dir, program.Stderr = module, t.Output()
		out, err := program.Output()
		require.NoError(t, err)
		return string(out)
	}

	var want bytes.Buffer
	require.Zero(t, cli.Run(append([]string{"report", "--match", "*1*", "--redact", "--top", "10", "--format", "csv"}, shards...), nil, &want, t.Output()))
	assert.Equal(t, want.String(), printed("csv"))

	text := printed("text")
	assert.Contains(t, text, "Filter.Match REDACTED")
	assert.Regexp(t, `(?m)^ *ones .*100%`, text)
	assert.NotRegexp(t, `--[a-z]|rdblens [a-z]`, text, "a program has no flags or commands")
}

// A program outside the module cannot name an internal type, so none may be in a public field or signature.
func TestPublicNamesHaveNoInternalTypes(t *testing.T) {
	checked := 0
	require.NoError(t, filepath.WalkDir(".", func(name string, entry os.DirEntry, err error) error {
		if err == nil && entry.IsDir() && (entry.Name() == "internal" || entry.Name() == "fixtures") {
			return filepath.SkipDir
		}
		if err != nil || !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, 0)
		if err == nil {
			checked++
			assert.Empty(t, internalTypesIn(file), name)
		}
		return err
	}))
	assert.Greater(t, checked, 100)
}

func internalTypesIn(file *ast.File) (found []string) {
	internal := map[string]bool{}
	for _, spec := range file.Imports {
		imported, _ := strconv.Unquote(spec.Path.Value)
		internal[path.Base(imported)] = strings.Contains(imported, "/internal/")
	}
	ast.FileExports(file)
	var visit func(ast.Node) bool
	visit = func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.FuncDecl:
			if node.Recv == nil || ast.IsExported(receiverOf(node)) {
				ast.Inspect(node.Type, visit)
			}
			return false
		case *ast.TypeSpec:
			_, renames := node.Type.(*ast.SelectorExpr)
			return !renames && !node.Assign.IsValid() // either gives a name that programs can use
		case *ast.ValueSpec:
			return false
		case *ast.SelectorExpr:
			if from, ok := node.X.(*ast.Ident); ok && internal[from.Name] {
				found = append(found, from.Name+"."+node.Sel.Name)
			}
		}
		return true
	}
	ast.Inspect(file, visit)
	return found
}

func receiverOf(method *ast.FuncDecl) string {
	for node := range ast.Preorder(method.Recv.List[0].Type) {
		if name, ok := node.(*ast.Ident); ok {
			return name.Name
		}
	}
	return ""
}
