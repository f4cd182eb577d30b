// Package rows streams a row for each key: as text, CSV, JSON Lines or Parquet.
package rows

import (
	"io"
	"sync"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/internal/owner"
	"github.com/rdblens/rdblens/keyname"
)

// A KeyWriter streams one row for each key.
type KeyWriter interface {
	// Encode appends what WriteEncoded needs beside the keys to dst. Calls may overlap.
	Encode(dst []byte, dump *KeySource, keys []analyze.Key) []byte
	// WriteEncoded adds the next keys of a dump, which are valid only during the call.
	WriteEncoded(dump KeySource, keys []analyze.Key, encoded []byte) error
	// Close ends the rows. They are complete if every dump was read to a verified end.
	Close(complete bool) error
}

// A KeySource is the dump that keys come from.
type KeySource struct {
	Name      string
	OneOfMany bool
	SavedAt   analyze.Time
	// Figure is one more column for text, if it is allocated, disk, idle or freq. Other formats have them all.
	Figure string
}

// A lineWriter writes a line for each key.
type lineWriter struct {
	w          io.Writer
	header     string
	row        func(dst []byte, k *analyze.Key, dump *KeySource, owner []byte) []byte // the owner is nil without owners
	incomplete string
	assigners  *sync.Pool // or nil
}

// withOwners gives each row its key's owner under another header, if the settings have owners.
func (r *lineWriter) withOwners(settings *analyze.Settings, header string) KeyWriter {
	if settings != nil && settings.Owners != nil {
		first := owner.NewAssigner(settings.Owners)
		r.header, r.assigners = header, &sync.Pool{New: func() any { return first.Clone() }}
	}
	return r
}

func (r *lineWriter) Encode(dst []byte, dump *KeySource, keys []analyze.Key) []byte {
	var assigner *owner.Assigner
	if r.assigners != nil {
		assigner = r.assigners.Get().(*owner.Assigner)
		defer r.assigners.Put(assigner)
	}
	var name []byte
	for i := range keys {
		if assigner != nil {
			name = assigner.Owner(keys[i].Name)
		}
		dst = append(r.row(dst, &keys[i], dump, name), '\n')
	}
	return dst
}

func (r *lineWriter) WriteEncoded(_ KeySource, keys []analyze.Key, encoded []byte) error {
	if len(keys) == 0 {
		return nil
	}
	return r.write(encoded)
}

func (r *lineWriter) Close(complete bool) error {
	if complete {
		return r.write(nil)
	}
	return r.write([]byte(r.incomplete))
}

// write puts the header ahead of the first text.
func (r *lineWriter) write(text []byte) error {
	if r.header != "" {
		text, r.header = append([]byte(r.header), text...), ""
	}
	_, err := r.w.Write(text)
	return err
}

// JSONLines lists keys as an object to a line.
func JSONLines(w io.Writer, settings *analyze.Settings) KeyWriter {
	return (&lineWriter{w: w, row: appendKeyJSON}).withOwners(settings, "")
}

func appendKeyJSON(dst []byte, k *analyze.Key, dump *KeySource, owner []byte) []byte {
	dst = k.AppendJSON(dst)
	if owner != nil {
		dst = append(keyname.AppendJSON(append(dst[:len(dst)-1], `,"owner":`...), owner), '}')
	}
	if dump.OneOfMany {
		dst = append(keyname.AppendJSON(append(dst[:len(dst)-1], `,"source":`...), []byte(dump.Name)), '}')
	}
	return dst
}
