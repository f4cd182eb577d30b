package savings

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/content"
	"github.com/rdblens/rdblens/internal/units"
	"github.com/rdblens/rdblens/keyname"
	"github.com/rdblens/rdblens/parser"
)

const (
	shortestString  = 32 // a frame's header leaves a shorter one nothing to gain
	shortestElement = 64 // shorter ones are numbers, flags and names, which commands and people read
)

var compress = measure{name: "compress", effort: Code, leastOfSubject: 0.1, forSubject: compressSteps}

func compressSteps(p *pricer, s *subject) []*proposal {
	allowed, frameworksWay := s.about.Allows(content.Compress)
	if !s.ownsValues() && (!allowed || s.about.Framework == "") {
		return nil
	}
	keys := where(s.keys, func(k *key) bool { return k.isCompressible() && !p.isIndexed(k) })
	if bytesOf(keys) < p.least {
		return nil
	}
	plain := &proposal{keys: keys, apply: func(_ *key, c *change) { c.codec = max(c.codec, zstdAlone) }}
	plain.Title, plain.How = "Compress", "Compress each value with zstd at level 3 as it is written, and keep the original where that is smaller."
	plain.Cost = "Every reader must decompress, and the server can no longer look inside a value: no APPEND, GETRANGE, search or Lua on it."
	if slices.ContainsFunc(keys, func(k *key) bool { return k.Type != parser.TypeString }) {
		plain.ShortestElement = shortestElement
		plain.How = fmt.Sprintf("Compress each field value or list item of %d bytes or more with zstd at level 3, and keep the original where that is smaller.", shortestElement)
		plain.Cost = "Every reader must decompress, and the server can no longer look inside those: no search, LREM, LPOS or Lua on them."
	}
	measureFrames(keys, zstdAlone, nil)
	if s.about.Framework != "" {
		plain.How = fmt.Sprintf("In %s, %s. The price is for zstd at level 3.", s.about.Owner(), frameworksWay)
		plain.Cost = "Each read and write takes a little more CPU in the application. What was stored before the change may have to expire or be cleared."
		return []*proposal{plain}
	}
	plain.How += " Deploy readers that take both forms first."

	// Training is slow, so first bound what a dictionary could save: no more than the frames take, and little of a long one.
	var left float64
	for _, k := range keys {
		for _, frame := range k.frames[zstdAlone-1] {
			if frame >= shortestString {
				left += k.weight * float64(min(frame, dictionaryBytes/16))
			}
		}
	}
	// Where nearly all values are copies, a dictionary would only hold them, which dedupe does better.
	if left < 2*p.least || countOf(where(keys, p.hasLaterCopy)) > 0.9*countOf(keys) {
		return []*proposal{plain}
	}
	dictionary, others, trainers := train(keys)
	if dictionary == nil {
		return []*proposal{plain}
	}
	measureFrames(append(others, trainers...), zstdWithDictionary, &trained{dictionary, len(others)})
	better := &proposal{Step: plain.Step, keys: keys, easier: plain, apply: func(_ *key, c *change) { c.codec = zstdWithDictionary }}
	better.Title, better.DictionaryBytes = "Use a zstd dictionary for", dictionaryBytes
	better.How = fmt.Sprintf("Train a dictionary of %s on a few thousand values (zstd --train --maxdict=%d), ship it with the application, and compress with it at level 3. "+
		"The figure includes what plain compression gives.", units.Size(dictionaryBytes), dictionaryBytes)
	better.Cost = "As for plain compression; and values are unreadable without their dictionary, so keep every one for as long as its values last."
	return []*proposal{plain, better}
}

// isIndexed reports whether a search index reads the fields of a hash. Compressed, it would drop out of searches.
func (p *pricer) isIndexed(k *key) bool {
	startsName := func(prefix keyname.Bytes) bool { return bytes.HasPrefix(k.Name, []byte(prefix)) }
	return k.Type == parser.TypeHash && slices.ContainsFunc(p.Indexes, func(x summary.Index) bool {
		return x.On == "hash" && x.DB == int(k.DB) && slices.ContainsFunc(x.Prefixes, startsName)
	})
}

// isCompressible leaves out strings that the server's own commands work on, and unknown bytes that may be such.
func (k *key) isCompressible() bool {
	if k.Type == parser.TypeString {
		return k.Elements >= shortestString && !k.isNative() && k.stringFormat() != content.Binary
	}
	for e := range k.elements() {
		if payloadOf(k.Type, e).Len >= shortestElement {
			return true
		}
	}
	return false
}
