package web

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdblens/rdblens/internal/units"
)

func TestFormatEscapesAllButMarkup(t *testing.T) {
	type named string
	assert.Equal(t, HTML(`<a title="&#34;&gt;">&lt;b&gt;\x1b<i>7`), F(`<a title="%s">%s%s%d`, `">`, named("<b>\x1b"), HTML("<i>"), 7))
	assert.Equal(t, HTML(`12 keys of <bdi dir="ltr">&lt;שם:*</bdi> (3 KiB)`), Sentence("12 keys of <שם:* (3 KiB)"))
	assert.Equal(t, "用…", Clip("用户", 5))
}

func TestSquarifyKeepsAreasAndFillsTheFrame(t *testing.T) {
	for _, values := range [][]int64{{1}, {6, 6, 4, 3, 2, 2, 1}, {1 << 30, 5, 1}} {
		var tiles []*Tile
		var total int64
		for _, value := range values {
			tiles, total = append(tiles, &Tile{Value: value}), total+value
		}
		boxes := squarify(tiles, box{w: 6, h: 4})
		require.Len(t, boxes, len(values))
		for i, b := range boxes {
			const slack = 1e-6
			assert.InEpsilon(t, 24*float64(values[i])/float64(total), b.w*b.h, slack)
			assert.True(t, b.x >= 0 && b.y >= 0 && b.x+b.w <= 6+slack && b.y+b.h <= 4+slack, "%v leaves the frame", b)
			for _, c := range boxes[:i] {
				assert.True(t, c.x+c.w <= b.x+slack || c.y+c.h <= b.y+slack, "%v overlaps %v", b, c)
			}
		}
	}
}

func TestScaleIsRoundAndCoversItsFigure(t *testing.T) {
	ticks, _ := Scale(2_500_000, 1024, units.ShortSize)
	assert.Equal(t, []Tick{{0, "0 B"}, {1.0 / 3, "1 MiB"}, {2.0 / 3, "2 MiB"}, {1, "3 MiB"}}, ticks)
	for most := int64(0); most < 1<<50; most = most*9/8 + 1 {
		ticks, top := Scale(most, 1024, units.Size)
		require.GreaterOrEqual(t, top, most)
		require.LessOrEqual(t, len(ticks), 5)
	}
}

func TestWriteTakesFewerRowsUntilThePageFits(t *testing.T) {
	var out strings.Builder
	require.NoError(t, Write(&out, func(p *Page) {
		p.Section("s", "s", "s", "", HTML(strings.Repeat("x", 20_000*p.Rows)))
	}))
	assert.Less(t, out.Len(), maxPageBytes)
	assert.Greater(t, out.Len(), maxPageBytes/2)
}
