package module

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/rdblens/rdblens/internal/lists"
)

// A Path stands for the values of a document that one JSONPath selects.
type Path struct {
	Path   string `json:"path"`
	Values int64  `json:"values"`
	Bytes  int64  `json:"bytes"` // their part of MEMORY USAGE, with all inside them
}

const (
	listedPaths     = 100
	trackedPaths    = 1 << 14
	trackedMembers  = 256 // of one path; an object with more is a map, whose other members share a row
	longestPathStep = 128
)

// A pathFinder is a documentSizer that notes where the bytes go. All the items of an array have one path.
type pathFinder struct {
	*documentSizer
	nodes []*pathNode
	stack []openPath
	name  []byte
	start int64 // what had been reported before the value at hand and its name
}

type pathNode struct {
	parent        *pathNode
	step          string
	values, bytes int64
	children      map[string]*pathNode
}

type openPath struct {
	node  *pathNode // nil if it is not tracked
	start int64
}

// enter returns the path of the value that is about to be read.
func (f *pathFinder) enter() openPath {
	name := f.name
	f.name = f.name[:0]
	if len(f.stack) == 0 {
		return openPath{node: &pathNode{step: "$"}}
	}
	parent, step := f.stack[len(f.stack)-1].node, "[*]"
	if parent == nil {
		return openPath{}
	}
	if f.top.isObject {
		if step = "." + string(name); parent.children[step] == nil && len(parent.children) >= trackedMembers {
			step = otherMembers
		}
	}
	node := parent.children[step]
	if node == nil && len(f.nodes) < trackedPaths {
		if node = (&pathNode{parent: parent, step: step}); parent.children == nil {
			parent.children = map[string]*pathNode{}
		}
		parent.children[step], f.nodes = node, append(f.nodes, node)
	}
	return openPath{node, f.start}
}

const otherMembers = "(other members)"

func (f *pathFinder) leave(path openPath) {
	if f.start = f.size.Reported; path.node != nil {
		path.node.values++
		path.node.bytes += f.start - path.start
	}
}

func (f *pathFinder) open(isObject bool, count int64) {
	f.stack = append(f.stack, f.enter())
	f.documentSizer.open(isObject, count)
	f.start = f.size.Reported
}

func (f *pathFinder) close() {
	f.documentSizer.close()
	f.leave(f.stack[len(f.stack)-1])
	f.stack = f.stack[:len(f.stack)-1]
}

func (f *pathFinder) packed(typ numberType, count int64) bool {
	defer f.leave(f.enter())
	return f.documentSizer.packed(typ, count)
}

func (f *pathFinder) text(part []byte, isName, isLast bool) {
	if isName {
		f.name = append(f.name, lists.Head(part, longestPathStep-len(f.name))...)
	} else if isLast {
		defer f.leave(f.enter())
	}
	f.documentSizer.text(part, isName, isLast)
}

func (f *pathFinder) number(n *number) {
	defer f.leave(f.enter())
	f.documentSizer.number(n)
}

func (f *pathFinder) literal(word string) {
	defer f.leave(f.enter())
	f.documentSizer.literal(word)
}

func (f *pathFinder) heaviest() (paths []Path) {
	slices.SortStableFunc(f.nodes, func(a, b *pathNode) int { return cmp.Compare(b.bytes, a.bytes) })
	for _, node := range lists.Head(f.nodes, listedPaths) {
		if node.bytes > 0 {
			paths = append(paths, Path{node.path(), node.values, node.bytes})
		}
	}
	return paths
}

var plainMember = regexp.MustCompile(`^\.[A-Za-z_]\w*$`)

func (n *pathNode) path() string {
	switch {
	case n.parent == nil:
		return n.step
	case n.step == otherMembers:
		return n.parent.path() + "." + n.step
	case strings.HasPrefix(n.step, ".") && !plainMember.MatchString(n.step):
		return n.parent.path() + "[" + strconv.Quote(n.step[1:]) + "]"
	}
	return n.parent.path() + n.step
}
