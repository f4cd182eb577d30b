package main

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
)

// A template is text with placeholders such as <uuid> or <hex,8>. Those that
// take a length may take two, for any length between them.
type template []func(*draw, []byte) []byte

// A draw is what placeholders are filled from.
type draw struct {
	*rand.Rand
	key, item, serial int // the numbers of the key, of the item in it, and of the item among all of its recipe
}

func (d *draw) within(s span) int { return s.least + d.IntN(s.most-s.least+1) }

var (
	placeholder = regexp.MustCompile(`<[a-z][\w,]*>`)
	words       = strings.Fields("cart due refund invoice sku total open closed market us-east line voucher")
	alphabets   = map[string]string{
		"digits": "0123456789", "hex": "0123456789abcdef", "letters": "abcdefghijklmnopqrstuvwxyz",
		"base64": "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_",
	}
)

func parseTemplate(text string) (t template) {
	text = strings.ReplaceAll(text, "<uuid>", "<hex,8>-<hex,4>-4<hex,3>-a<hex,3>-<hex,12>")
	placeholders := placeholder.FindAllString(text, -1)
	for i, fixed := range placeholder.Split(text, -1) {
		t = append(t, func(_ *draw, out []byte) []byte { return append(out, fixed...) })
		if i < len(placeholders) {
			parts := strings.Split(strings.Trim(placeholders[i], "<>"), ",")
			t = append(t, filler(parts[0], parts[1:]))
		}
	}
	return t
}

func (t template) fill(d *draw, out []byte) []byte {
	for _, part := range t {
		out = part(d, out)
	}
	return out
}

func filler(name string, args []string) func(*draw, []byte) []byte {
	var size span
	if len(args) > 0 {
		size.least, _ = strconv.Atoi(args[0]) // the choices of <one> are no numbers
		size.most, _ = strconv.Atoi(args[len(args)-1])
	}
	number := func(of func(*draw) int) func(*draw, []byte) []byte {
		return func(d *draw, out []byte) []byte { return strconv.AppendInt(out, int64(of(d)), 10) }
	}
	repeat := func(one func(*draw, []byte) []byte) func(*draw, []byte) []byte {
		return func(d *draw, out []byte) []byte {
			for range d.within(size) {
				out = one(d, out)
			}
			return out
		}
	}
	switch name {
	case "key":
		return number(func(d *draw) int { return d.key })
	case "item":
		return number(func(d *draw) int { return d.item })
	case "serial":
		return number(func(d *draw) int { return d.serial })
	case "number":
		return number(func(d *draw) int { return 1 + d.IntN(size.most) })
	case "time":
		return func(d *draw, out []byte) []byte {
			return strconv.AppendInt(out, 1_750_000_000_000+7*int64(d.serial), 10)
		}
	case "word":
		return filler("one", words)
	case "one":
		return func(d *draw, out []byte) []byte { return append(out, args[d.IntN(len(args))]...) }
	case "bytes":
		return repeat(func(d *draw, out []byte) []byte { return append(out, byte(d.Uint32())) })
	case "json":
		members := repeat(parseTemplate(`"<word>":"<word>-<number,9999>",`).fill)
		return func(d *draw, out []byte) []byte {
			out = members(d, append(out, '{'))
			return append(out[:len(out)-1], '}')
		}
	case "digits", "hex", "letters", "base64":
		alphabet := alphabets[name]
		return repeat(func(d *draw, out []byte) []byte { return append(out, alphabet[d.IntN(len(alphabet))]) })
	}
	panic(fmt.Sprintf("no placeholder is called <%s>", name))
}
