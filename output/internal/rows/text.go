package rows

import (
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/internal/units"
	"github.com/rdblens/rdblens/keyname"
	"github.com/rdblens/rdblens/output/internal/view"
)

// Text lists keys for a terminal.
func Text(w io.Writer, settings *analyze.Settings) KeyWriter {
	lines := &lineWriter{w: w, header: keyTextHeader + "key\n", row: appendKeyText, incomplete: "INCOMPLETE: this list stops where the damage is\n"}
	lines.withOwners(settings, keyTextHeader+"owner          key\n")
	return textWriter{lines}
}

type textWriter struct{ *lineWriter }

func (t textWriter) WriteEncoded(dump KeySource, keys []analyze.Key, encoded []byte) error {
	if figures[dump.Figure] != nil && len(keys) > 0 {
		t.header = strings.Replace(t.header, "TTL", fmt.Sprintf("TTL%13s", dump.Figure), 1)
	}
	return t.lineWriter.WriteEncoded(dump, keys, encoded)
}

var figures = map[string]func(*analyze.Key) string{
	"allocated": func(k *analyze.Key) string { return units.Size(k.Allocated) },
	"disk":      func(k *analyze.Key) string { return units.Size(k.Disk) },
	"idle":      func(k *analyze.Key) string { return view.Optional(int64(k.Idle), units.Span) },
	"freq":      func(k *analyze.Key) string { return view.Optional(int64(k.Freq), units.Count) },
}

// The name comes last, so that rows line up without knowing the longest.
const keyTextHeader = " db  type       encoding         elements       memory          TTL  "

func appendKeyText(dst []byte, k *analyze.Key, dump *KeySource, owner []byte) []byte {
	const gap, spaces = "  ", "             "
	right := func(text string, columns int) {
		dst = append(append(dst, spaces[:max(columns-len(text), 0)]...), text...)
	}
	left := func(text string, columns int) {
		dst = append(append(append(dst, gap...), text...), spaces[:max(columns-len(text), 0)]...)
	}
	right(strconv.Itoa(int(k.DB)), 3)
	left(k.TypeName(), 9)
	left(k.Encoding.String(), 12)
	right(view.Optional(k.Elements, units.Count), 13)
	right(view.Memory(k.Memory, k.Rough), 13)
	dst = append(dst, view.AllocatedSuffix(k.Memory, k.Allocated)...)
	right(timeToLive(k, dump.SavedAt), 13)
	if figure := figures[dump.Figure]; figure != nil {
		right(figure(k), 13)
	}
	if owner != nil {
		left(keyname.Display(string(owner)), 13)
	}
	dst = keyname.AppendDisplay(append(dst, gap...), k.Name)
	if dump.OneOfMany {
		dst = append(append(append(dst, "  ("...), keyname.Display(dump.Name)...), ')')
	}
	return dst
}

func timeToLive(k *analyze.Key, now analyze.Time) string {
	switch {
	case !k.HasExpiry:
		return "-"
	case now == 0:
		return "unknown"
	case k.ExpiredAt(now):
		return "expired"
	}
	return units.Span(k.ExpiresMs/1000 - int64(now))
}
