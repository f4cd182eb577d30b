package cli

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go"
	"github.com/rogpeppe/go-internal/testscript"
)

// readable turns output of any format into lines that are few enough to review.
func readable(ts *testscript.TestScript, output string) string {
	starts := func(prefix string) bool { return strings.HasPrefix(output, prefix) }
	switch {
	case starts("{\n"):
		return strings.Join(jsonLines(ts, "", []byte(output)), "\n") + "\n"
	case starts("<!doctype html>"):
		return htmlLines(output)
	case starts("PAR1"):
		return parquetLines(ts, output)
	case starts("REDIS0"), starts("VALKEY0"):
		var keys strings.Builder
		status := Run([]string{"export", "-", "-q"}, strings.NewReader(output), &keys, &keys)
		return fmt.Sprintf("%s, which reads back with status %d as\n%s", output[:len("REDIS0000")], status, shortLines(keys.String()))
	case starts("*") && strings.Contains(output, "\r\n"):
		return shortLines(respLines(output))
	case starts(`{"`):
		return shortLines(output)
	case output != "" && !strings.HasSuffix(output, "\n"):
		return output + "\n(no newline at the end)\n"
	}
	return output
}

// visibleBytes spells out what Git or an editor would change or hide.
func visibleBytes(text string) string {
	var shown strings.Builder
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		if r == '\n' || unicode.IsPrint(r) && (r != utf8.RuneError || size > 1) {
			shown.WriteString(text[:size])
		} else {
			fmt.Fprintf(&shown, "‹%x›", text[:size])
		}
		text = text[size:]
	}
	return shown.String()
}

// shortLines leaves out the middle of long values.
func shortLines(text string) string {
	const start, end = 300, 100
	var short strings.Builder
	for line := range strings.Lines(text) {
		if len(line) > start+2*end {
			line = fmt.Sprintf("%s… %d bytes …%s", line[:start], len(line)-start-end, line[len(line)-end:])
		}
		short.WriteString(line)
	}
	return short.String()
}

// firstRows leaves out the end of a long list.
func firstRows(rows []string) []string {
	const long, kept = 12, 4
	if len(rows) <= long {
		return rows
	}
	return append(rows[:kept:kept], fmt.Sprintf("… %d more", len(rows)-kept))
}

// jsonLines gives each field or row a line. It leaves out a report's summary, which only rdblens reads.
func jsonLines(ts *testscript.TestScript, path string, value json.RawMessage) (lines []string) {
	var compact bytes.Buffer
	ts.Check(json.Compact(&compact, value))
	text := compact.String()
	switch {
	case path == ".summary":
		return []string{path + " …"}
	case strings.HasPrefix(text, "[{"):
		var items []json.RawMessage
		ts.Check(json.Unmarshal(compact.Bytes(), &items))
		for _, item := range items {
			lines = append(lines, strings.TrimSuffix(shortLines(fmt.Sprintf("%s[] %s\n", path, item)), "\n"))
		}
		return firstRows(lines)
	case path == "" || text[0] == '{' && strings.Contains(text, "[{"):
		fields := json.NewDecoder(&compact)
		for _, err := fields.Token(); fields.More(); {
			name, nameErr := fields.Token()
			ts.Check(errors.Join(err, nameErr, fields.Decode(&value)))
			lines = append(lines, jsonLines(ts, fmt.Sprint(path, ".", name), bytes.Clone(value))...)
		}
		return lines
	}
	return []string{path + " " + text}
}

var (
	pageExtras = regexp.MustCompile(`(?s)^.*?<body>\n|<script.*?</script>`)
	sizeRule   = regexp.MustCompile(`\.(g\d+)(\{[^}]*\})`)
	sizeClass  = regexp.MustCompile(`\bg\d+\b`)
	blockStart = regexp.MustCompile(`<(?:section|article|table|thead|tr|dl|li|svg|g|rect|path|circle|text|h2|div class="(?:view|tile)|div><dt)\b`)
)

// htmlLines returns a page's body with each row on a line, and each generated class replaced by the sizes that it sets.
func htmlLines(page string) string {
	sizes := map[string]string{}
	for _, rule := range sizeRule.FindAllStringSubmatch(page, -1) {
		sizes[rule[1]] = rule[2]
	}
	page = sizeClass.ReplaceAllStringFunc(pageExtras.ReplaceAllString(page, ""), func(class string) string { return cmp.Or(sizes[class], class) })
	var lines, like []string
	for line := range strings.SplitSeq(blockStart.ReplaceAllString(page, "\n$0"), "\n") {
		if line == "" {
			continue
		}
		if tag := blockStart.FindString(line); len(like) > 0 && (tag == "" || !strings.HasPrefix(like[0], tag)) {
			lines, like = append(lines, firstRows(like)...), nil
		}
		like = append(like, line)
	}
	return strings.Join(append(lines, like...), "\n") + "\n"
}

func parquetLines(ts *testscript.TestScript, data string) string {
	file, err := parquet.OpenFile(strings.NewReader(data), int64(len(data)))
	if err != nil {
		return "Parquet that no reader opens\n"
	}
	text := strings.ReplaceAll(file.Schema().String(), "\t", "  ") + "\n"
	reader, columns := parquet.NewReader(file), file.Schema().Fields()
	for rows := make([]parquet.Row, 1); ; {
		if n, err := reader.ReadRows(rows); n == 0 {
			if !errors.Is(err, io.EOF) {
				ts.Fatalf("reading Parquet: %v", err)
			}
			return shortLines(text)
		}
		var cells []string
		for _, cell := range rows[0] {
			if !cell.IsNull() {
				cells = append(cells, columns[cell.Column()].Name()+"="+quotedIfOdd(cell.String()))
			}
		}
		text += strings.Join(cells, " ") + "\n"
	}
}

// respLines gives each command a line. What is not a whole command is quoted as it stands.
func respLines(data string) string {
	var text strings.Builder
	for data != "" {
		count, rest, ok := respLength(data, "*")
		var words []string
		for size := 0; ok && len(words) < count; {
			if size, rest, ok = respLength(rest, "$"); ok && size <= len(rest) {
				if word := rest[:size]; strings.Contains(word, "redis.pcall") {
					words = append(words, "(script)")
				} else {
					words = append(words, quotedIfOdd(word))
				}
				rest, ok = strings.CutPrefix(rest[size:], "\r\n")
			} else {
				ok = false
			}
		}
		if !ok {
			line, after, found := strings.Cut(data, "\r\n")
			words, rest = []string{fmt.Sprintf("raw %q, ended: %t", line, found)}, after
		}
		text.WriteString(strings.Join(words, " ") + "\n")
		data = rest
	}
	return text.String()
}

func respLength(data, mark string) (n int, rest string, ok bool) {
	line, rest, ended := strings.Cut(data, "\r\n")
	digits, marked := strings.CutPrefix(line, mark)
	n, err := strconv.Atoi(digits)
	return n, rest, ended && marked && err == nil && n >= 0
}

func quotedIfOdd(word string) string {
	if quoted := strconv.Quote(word); word == "" || len(quoted) != len(word)+2 || strings.Contains(word, " ") {
		return quoted
	}
	return word
}
