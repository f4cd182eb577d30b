package inspect

import (
	"bytes"
	"cmp"
	"io"
	"math"
	"slices"
	"strconv"

	"github.com/rdblens/rdblens/internal/lists"
	"github.com/rdblens/rdblens/internal/shortlist"
	"github.com/rdblens/rdblens/keyname"
	"github.com/rdblens/rdblens/parser"
)

// A collector is the visitor that gathers the Contents of one value.
type collector struct {
	groupCollector
	options Options
	typ     parser.Type
	savedMs int64

	elements  int64
	sizes     histogram
	largest   *shortlist.List[Element]
	threshold int64 // the size that an element has to exceed to be among the largest
	longest   int64 // member, or field with its value
	values    valueSampler

	fields     int64
	fieldNames *sample
	fieldTTLs  FieldTTLs
	scores     Scores

	stringSize   int64
	stringPieces *pieceSampler

	firstID parser.StreamID
	entry   streamEntry
}

// streamEntry is the entry being read, whose size is known only after its last field.
type streamEntry struct {
	id             parser.StreamID
	open           bool
	bytes, longest int64
	value          []byte // the start of the longest
}

const fieldSample = 1 << 14

func newCollector(e *parser.Entry, info *parser.Info, options Options) *collector {
	c := &collector{
		groupCollector: newGroupCollector(options.Top),
		options:        options, typ: e.Type, savedMs: 1000 * info.SavedAt,
		largest:    shortlist.New(options.Top, func(a, b Element) int { return cmp.Compare(b.Bytes, a.Bytes) }),
		threshold:  -1,
		values:     newValueSampler(),
		fieldNames: newSample(fieldSample),
		scores:     Scores{Score(math.Inf(1)), Score(math.Inf(-1))},
	}
	if options.Top <= 0 {
		c.threshold = math.MaxInt64
	}
	return c
}

func (c *collector) String(size int64) io.Writer {
	c.stringSize, c.stringPieces = size, newPieceSampler(min(size, stringReach), classSample)
	return c.stringPieces
}

func (c *collector) Table(count int64) parser.Detail {
	c.fieldNames.expect(count)
	return parser.AllBytes
}

func (c *collector) Block(*parser.Block) parser.Detail { return parser.AllBytes }

func (c *collector) Element(e *parser.Element) {
	size, value := e.Name.Len, e.Name.Bytes
	switch c.typ {
	case parser.TypeHash, parser.TypeStream:
		size, value = size+e.Value.Len, e.Value.Bytes
		if c.fields == c.fieldNames.next {
			c.fieldNames.take(bytes.Clone(lists.Head(e.Name.Bytes, nameShown)))
		}
		c.fields++
	case parser.TypeZSet:
		c.noteScores(e.Score, e.Score)
	}
	c.longest = max(c.longest, size)
	c.values.add(value)
	if c.typ == parser.TypeStream {
		c.addToEntry(size, value)
		return
	}
	if e.ExpiresMs != 0 {
		c.noteDeadline(e.ExpiresMs)
	}
	if c.sizes.add(size); size > c.threshold {
		c.keep(c.describe(e, c.elements, size))
	}
	c.elements++
}

func (c *collector) noteScores(lowest, highest float64) {
	c.scores = Scores{min(c.scores.Min, Score(lowest)), max(c.scores.Max, Score(highest))}
}

func (c *collector) noteDeadline(ms int64) {
	t := &c.fieldTTLs
	if t.Fields++; t.Fields == 1 {
		t.EarliestMs = ms
	}
	t.EarliestMs, t.LatestMs = min(t.EarliestMs, ms), max(t.LatestMs, ms)
	if ms <= c.savedMs {
		t.Expired++
	}
}

func (c *collector) keep(element Element) {
	c.largest.Add(element)
	if bar := c.largest.Bar(); bar != nil {
		c.threshold = bar.Bytes
	}
}

func (c *collector) describe(e *parser.Element, place, size int64) Element {
	element := Element{Bytes: size, ExpiresMs: e.ExpiresMs}
	name := &Excerpt{Text: keyname.Text("#" + strconv.FormatInt(place+1, 10))}
	switch c.typ {
	case parser.TypeHash:
		name, element.Value = excerpt(e.Name.Bytes, nameShown), c.show(e.Value.Bytes)
	case parser.TypeList:
		name.Text, element.Value = keyname.Text(strconv.FormatInt(place, 10)), c.show(e.Name.Bytes)
	case parser.TypeArray:
		name.Text, element.Value = keyname.Text(strconv.FormatUint(e.Index, 10)), c.show(e.Name.Bytes)
	default:
		name = cmp.Or(c.show(e.Name.Bytes), name)
	}
	if c.typ == parser.TypeZSet {
		element.Score = new(Score(e.Score))
	}
	element.Name, element.NameCut = name.Text, name.Cut
	return element
}

// show is the only way by which a value reaches the result.
func (c *collector) show(value []byte) *Excerpt {
	if !c.options.Values {
		return nil
	}
	return excerpt(value, valueShown)
}

func (c *collector) StreamEntry(id parser.StreamID, _ int64) {
	if c.closeEntry(); c.elements == 0 {
		c.firstID = id
	}
	c.entry = streamEntry{id: id, open: true, value: c.entry.value[:0]}
}

func (c *collector) addToEntry(size int64, value []byte) {
	entry := &c.entry
	entry.bytes += size
	if c.options.Values && int64(len(value)) > entry.longest {
		entry.longest = int64(len(value))
		entry.value = append(entry.value[:0], lists.Head(value, valueShown+1)...)
	}
}

func (c *collector) closeEntry() {
	entry := &c.entry
	if !entry.open {
		return
	}
	entry.open = false
	c.elements++
	if c.sizes.add(entry.bytes); entry.bytes > c.threshold {
		c.keep(Element{Name: keyname.Text(entry.id.String()), Bytes: entry.bytes, Value: c.show(entry.value)})
	}
}

// contents is called once the whole value has been read.
func (c *collector) contents() Contents {
	c.closeEntry()
	contents := Contents{Largest: c.largest.Sorted()}
	contents.Sizes, contents.Bytes = c.sizes.classes()
	contents.MembersHidden = !c.options.Values && (c.typ == parser.TypeSet || c.typ == parser.TypeZSet)
	if c.typ == parser.TypeHash {
		slices.SortStableFunc(contents.Largest, func(a, b Element) int {
			return cmp.Or(cmp.Compare(b.Bytes, a.Bytes), cmp.Compare(a.Name, b.Name))
		})
	}
	if c.fields > 0 {
		contents.Fields = fieldPatterns(c.fieldNames.items, c.fields, c.options.Top)
	}
	if c.fieldTTLs.Fields > 0 {
		contents.FieldTTLs = &c.fieldTTLs
	}
	if c.elements > 0 {
		contents.Compression = c.values.estimate()
	}
	switch {
	case c.typ == parser.TypeString:
		contents.Bytes, contents.Value = c.stringSize, c.show(c.stringPieces.taken)
		contents.Compression = estimateString(c.stringSize, c.stringPieces)
	case c.typ == parser.TypeZSet && c.elements > 0:
		contents.Scores = &c.scores
	case c.typ == parser.TypeStream:
		if contents.Stream = c.stream(); c.elements > 0 {
			first, last := c.firstID, c.entry.id
			contents.Stream.Span = &Span{first.String(), last.String(), first.Ms, last.Ms}
		}
	}
	return contents
}
