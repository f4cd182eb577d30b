package html

import (
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/output/internal/view"
	"github.com/rdblens/rdblens/output/internal/web"
)

func (p page) indexes(indexes []summary.Index, note string) {
	if len(indexes) == 0 {
		return
	}
	t := web.NewTable("index-table", "search indexes", "<Index", "Keys", "Floor", "<Covers", "<Fields")
	for i := range indexes {
		row := view.Index(&indexes[i])
		keys, floor := countCell(indexes[i].Keys), sizeCell(indexes[i].Floor)
		t.Add(web.Words(row.Name), keys, floor, web.Words(row.Covers), web.Words(row.Fields))
	}
	p.Section("indexes", "Indexes", "Search indexes", note, web.Card("", "", t.HTML()))
}
