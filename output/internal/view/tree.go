package view

import (
	"cmp"
	"slices"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/aggregate"
	"github.com/rdblens/rdblens/internal/lists"
	"github.com/rdblens/rdblens/keyname"
)

// familyNamer returns a function from a key's name to its family. In a redacted report names are
// made up, so it knows only the largest key of each family.
func familyNamer(r *analyze.Report) func(name []byte) string {
	if !r.Redacted {
		return r.Families.OfName
	}
	byLargest := map[string]string{}
	for _, row := range r.Patterns {
		byLargest[string(row.LargestKey)] = string(row.Pattern)
	}
	return func(name []byte) string { return cmp.Or(byLargest[string(name)], summary.OtherRow) }
}

// deepestBranch is how many separators of a pattern the tree follows.
const deepestBranch = 8

// A Branch is a part of the keyspace: a family, a prefix that several families
// share, or what was too small for a branch of its own. Its children add up to it.
type Branch struct {
	Name keyname.Text // a pattern, a prefix or OtherRow; empty at the root
	summary.Tally
	Families int64               // how many it holds, the report's folded row counting as none
	Rough    bool                // some of its memory is a rough figure
	Missed   int64               // the most memory that its families may have missed
	Family   *analyze.PatternRow // set if the branch is one row of the report's patterns
	Largest  []summary.Key       // that family's largest keys, as far as the summary lists them
	Children []*Branch           // largest first, with the folded one last
}

// Tree arranges the families by their prefixes. It keeps the n branches with
// the most memory, and up to keysEach keys of each family.
func Tree(r *analyze.Report, n, keysEach int) *Branch {
	leaves, byPattern := make([]*Branch, len(r.Patterns)), map[string]*Branch{}
	for i := range r.Patterns {
		row := &r.Patterns[i]
		leaves[i] = &Branch{Name: row.Pattern, Tally: row.Tally, Family: row, Rough: row.Rough}
		if !row.Folded {
			leaves[i].Families, leaves[i].Missed, byPattern[string(row.Pattern)] = 1, row.Error, leaves[i]
		}
	}
	familyOf := familyNamer(r)
	var tops [][]summary.Key
	for _, top := range r.Summary.Top {
		tops = append(tops, lists.Head(top, aggregate.MinKept))
	}
	for _, key := range aggregate.Distinct(tops...) {
		if leaf := byPattern[familyOf(key.Name)]; leaf != nil && len(leaf.Largest) < keysEach && key.Memory >= listedFrom(r, leaf.Family) {
			leaf.Largest = append(leaf.Largest, key)
		}
	}
	root := branchOver("", branchOut(leaves, 0, aggregate.SeparatorsOf(&r.Summary.Settings), deepestBranch))
	root.prune(n)
	root.Missed = 0 // whatever a family missed is in the folded row
	return root
}

// listedFrom returns the memory above which every key of a family is among the first MinKept of its type.
func listedFrom(r *analyze.Report, family *analyze.PatternRow) (least int64) {
	for typ := range family.Types {
		if keys := r.Summary.Top[typ]; len(keys) >= aggregate.MinKept {
			least = max(least, keys[aggregate.MinKept-1].Memory)
		}
	}
	return least
}

// branchOut groups families whose patterns agree up to an offset by what follows.
func branchOut(leaves []*Branch, offset int, separators aggregate.Separators, depth int) (branches []*Branch) {
	groups := map[keyname.Text][]*Branch{}
	for _, leaf := range leaves {
		if end := separators.Next([]byte(leaf.Name), offset); end < 0 || depth == 0 || leaf.Family.Folded {
			branches = append(branches, leaf)
		} else {
			prefix := leaf.Name[:end]
			groups[prefix] = append(groups[prefix], leaf)
		}
	}
	for prefix, group := range groups {
		if len(group) > 1 {
			group = branchOut(group, len(prefix), separators, depth-1)
		}
		if len(group) == 1 {
			branches = append(branches, group[0])
		} else {
			branches = append(branches, branchOver(prefix, group))
		}
	}
	slices.SortFunc(branches, func(a, b *Branch) int {
		return cmp.Or(cmp.Compare(b.Memory, a.Memory), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Families, b.Families))
	})
	return branches
}

func branchOver(name keyname.Text, children []*Branch) *Branch {
	sum := &Branch{Name: name, Children: children}
	for _, child := range children {
		sum.Add(child.Tally)
		sum.Families += child.Families
		sum.Missed += child.Missed
		sum.Rough = sum.Rough || child.Rough
	}
	return sum
}

// prune keeps the n largest branches below b, and folds the others into one for each parent.
func (b *Branch) prune(n int) {
	all := slices.Clone(b.Children)
	for i := 0; i < len(all); i++ {
		all = append(all, all[i].Children...)
	}
	// The sort is stable, so a parent stays ahead of a child as large as itself.
	slices.SortStableFunc(all, func(a, b *Branch) int { return cmp.Compare(b.Memory, a.Memory) })
	kept := map[*Branch]bool{}
	for _, branch := range lists.Head(all, n) {
		kept[branch] = true
	}
	b.keep(kept)
}

func (b *Branch) keep(kept map[*Branch]bool) {
	var shown, rest []*Branch
	for _, child := range b.Children {
		if kept[child] {
			child.keep(kept)
			shown = append(shown, child)
		} else {
			rest = append(rest, child)
		}
	}
	if len(shown) > 0 && len(rest) > 0 {
		folded := branchOver(summary.OtherRow, rest)
		folded.Children = nil
		shown = append(shown, folded)
	}
	b.Children = shown
}
