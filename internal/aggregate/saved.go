package aggregate

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/arith"
	"github.com/rdblens/rdblens/internal/lists"
	"github.com/rdblens/rdblens/internal/pattern"
	"github.com/rdblens/rdblens/internal/units"
	"github.com/rdblens/rdblens/internal/wording"
)

// ReportFormat is the version of the JSON form of a report.
const ReportFormat = 1

// The limits past which a saved report is refused. One made with the default
// settings takes a few megabytes at most.
const (
	maxSavedBytes   = 512 << 20 // of the whole report
	maxSummaryBytes = 60 << 20  // of its summary, or of any other single item
	MaxSummaryItems = 600_000   // in all the summary's lists together
)

var (
	errSavedLimit   = errors.New("over the limit for a saved report")
	errTooManyItems = fmt.Errorf("%w: its lists are too long", errSavedLimit)
)

// ReadSaved returns the Summary inside a report that was saved as JSON. The
// report may have been reformatted, or saved as UTF-16 with a byte order mark.
// One whose figures contradict each other is refused.
func ReadSaved(src io.Reader) (*Summary, error) {
	r := &savedReader{src: transform.NewReader(src, unicode.BOMOverride(transform.Nop))}
	r.decoder = json.NewDecoder(r)
	err := r.readReport()
	var syntax *json.SyntaxError
	switch {
	case r.format > ReportFormat:
		return nil, fmt.Errorf("the report has format %v, and this release reads up to %d: upgrade rdblens", r.format, ReportFormat)
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return nil, fmt.Errorf("the saved report is cut short, after %s", units.Of(r.read, "byte"))
	case errors.As(err, &syntax):
		return nil, fmt.Errorf("not a saved report: invalid JSON in the item at offset %d", r.decoder.InputOffset())
	case err != nil:
		return nil, err
	case r.format != ReportFormat:
		return nil, errors.New("JSON, but not a saved report: only the JSON " + wording.Say("of a Report") + " can be read back")
	case r.summary.Summary == nil && r.invalid == nil:
		return nil, errors.New(`the saved report has no "summary", which is the part that is read back`)
	}
	if err = r.invalid; err == nil {
		err = r.validate()
	}
	if err != nil {
		return nil, fmt.Errorf("the saved report is damaged or was edited: %w", err)
	}
	return r.summary.Summary, nil
}

// A savedReader walks a report one item at a time, and keeps only its summary.
type savedReader struct {
	src       io.Reader
	decoder   *json.Decoder
	read      int64
	itemStart int64
	skipped   int // items

	format   float64
	complete *bool
	totals   *summary.Tally
	summary  boundedSummary
	invalid  error // held back, since a newer format would explain it
}

// Read feeds the decoder, which holds a whole item in memory.
func (r *savedReader) Read(p []byte) (int, error) {
	const chunk = 1 << 20
	switch {
	case r.read > maxSavedBytes:
		return 0, fmt.Errorf("%w: it is larger than %s", errSavedLimit, units.Size(maxSavedBytes))
	case r.read-r.itemStart > maxSummaryBytes:
		return 0, fmt.Errorf("%w: its summary or another item is larger than %s", errSavedLimit, units.Size(maxSummaryBytes))
	}
	// Full reads keep the decoder from scanning a run of blanks again and again.
	n, err := io.ReadFull(r.src, lists.Head(p, chunk))
	if r.read += int64(n); err == io.ErrUnexpectedEOF && n > 0 { // a wrapped one is the source's own
		err = nil
	}
	return n, err
}

func (r *savedReader) token() (json.Token, error) {
	r.itemStart = r.decoder.InputOffset()
	return r.decoder.Token()
}

func (r *savedReader) decode(into any) error {
	r.itemStart = r.decoder.InputOffset()
	return r.decoder.Decode(into)
}

func (r *savedReader) readReport() error {
	if opening, err := r.token(); opening != json.Delim('{') {
		return err
	}
	for r.decoder.More() {
		if err := r.readField(); err != nil {
			return err
		}
	}
	if _, err := r.token(); err != nil {
		return err
	}
	switch next, err := r.token(); {
	case err == io.EOF || r.format == 0: //nolint:errorlint // Only the plain one is a clean end.
		return nil
	case next == json.Delim('{'):
		return errors.New("a second JSON value follows the saved report; keep each report in a file of its own")
	case err == nil || errors.As(err, new(*json.SyntaxError)):
		return errors.New("there is data after the end of the saved report")
	default:
		return err
	}
}

func (r *savedReader) readField() error {
	name, err := r.token()
	if err != nil {
		return err
	}
	var into any
	switch name {
	case "format":
		into = &r.format
	case "complete":
		into = &r.complete
	case "totals":
		into = &r.totals
	case "summary":
		into = &r.summary
	default:
		return r.skip(2)
	}
	err = r.decode(into)
	if errors.As(err, new(*json.UnmarshalTypeError)) || errors.As(err, new(invalidSummary)) {
		r.invalid, err = err, nil
	}
	return err
}

// skip passes over a value, stepping into so many levels of it so as not to hold it whole.
func (r *savedReader) skip(levels int) error {
	// The rest of a report repeats the summary's keys twice at most.
	if r.skipped++; r.skipped > 2*MaxSummaryItems {
		return errTooManyItems
	}
	if levels == 0 {
		return r.decode(new(ignored))
	}
	opening, err := r.token()
	if opening != json.Delim('{') && opening != json.Delim('[') {
		return err
	}
	if opening == json.Delim('[') {
		levels = 1
	}
	for err == nil && r.decoder.More() {
		if opening == json.Delim('{') {
			_, err = r.token()
		}
		if err == nil {
			err = r.skip(levels - 1)
		}
	}
	if err == nil {
		_, err = r.token()
	}
	return err
}

type ignored struct{}

func (*ignored) UnmarshalJSON([]byte) error { return nil }

// A boundedSummary refuses lists that would take far more room in memory than they do as text.
type boundedSummary struct{ *Summary }

type invalidSummary struct{ error }

func (b *boundedSummary) UnmarshalJSON(data []byte) error {
	if listsTooLong(data) {
		return errTooManyItems
	}
	b.Summary = nil
	err := json.Unmarshal(data, &b.Summary)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		err = fmt.Errorf("summary.%s has a value of the wrong kind or size", mismatch.Field)
	}
	if err != nil {
		return invalidSummary{err}
	}
	return nil
}

// listsTooLong counts the items of the arrays in a summary's valid JSON.
func listsTooLong(data []byte) bool {
	const longestOfBulkyItems = 2 * pattern.ExactShapes
	type level struct {
		array bool
		room  int
	}
	var open []level
	var lastString []byte
	for i, room := 0, MaxSummaryItems; i < len(data); i++ {
		switch c := data[i]; c {
		case '"':
			start := i + 1
			for i++; data[i] != '"'; i++ {
				i += arith.OneIf(data[i] == '\\')
			}
			lastString = data[start:i]
		case '[', '{':
			open = append(open, level{c == '[', room})
			if bytes.EqualFold(lastString, []byte("sources")) || bytes.EqualFold(lastString, []byte("rows")) || bytes.EqualFold(lastString, []byte("flags")) {
				open[len(open)-1].room = longestOfBulkyItems
			}
		case ']', '}':
			open = open[:len(open)-1]
		case ',':
			if list := &open[len(open)-1]; list.array {
				if room, list.room = room-1, list.room-1; min(room, list.room) < 0 {
					return true
				}
			}
		}
	}
	return false
}

func (r *savedReader) validate() error {
	s := r.summary.Summary
	if err := s.validate(); err != nil {
		return err
	}
	if r.complete != nil && *r.complete != s.Complete() || r.totals != nil && *r.totals != s.Tally() {
		return errors.New(`"complete" or "totals" contradicts the summary`)
	}
	return nil
}
