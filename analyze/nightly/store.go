package nightly

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/gob"
	"errors"
	"io"

	"github.com/klauspost/compress/s2"
	"github.com/zeebo/xxh3"
)

// historyHeader changes with the stored types. A history with another is made again from the reports.
const historyHeader = "rdblens history 1\n"

// A packed value stays encoded until a night needs it, so a run only copies most of the history.
type packed[T any] []byte

func pack[T any](value *T) packed[T] {
	var encoded bytes.Buffer
	if err := gob.NewEncoder(&encoded).Encode(value); err != nil {
		panic(err) // only a type can be at fault
	}
	return s2.Encode(nil, encoded.Bytes())
}

// unpack returns the zero value for nil.
func (p packed[T]) unpack() (*T, error) {
	value := new(T)
	if p == nil {
		return value, nil
	}
	encoded, err := s2.Decode(nil, p)
	return value, cmp.Or(err, gob.NewDecoder(bytes.NewReader(encoded)).Decode(value))
}

// Write saves the history with a checksum.
func (h *History) Write(w io.Writer) error {
	stored := bytes.NewBufferString(historyHeader)
	if err := gob.NewEncoder(stored).Encode(&h.stored); err != nil {
		return err
	}
	_, err := w.Write(binary.BigEndian.AppendUint64(stored.Bytes(), xxh3.Hash(stored.Bytes())))
	return err
}

// ReadHistory reads what [History.Write] saved.
func ReadHistory(saved []byte) (*History, error) {
	end := len(saved) - 8
	if end < 0 || xxh3.Hash(saved[:end]) != binary.BigEndian.Uint64(saved[end:]) {
		return nil, errors.New("it is damaged")
	}
	stored, known := bytes.CutPrefix(saved[:end], []byte(historyHeader))
	if !known {
		return nil, errors.New("another release wrote it")
	}
	h := &History{}
	return h, gob.NewDecoder(bytes.NewReader(stored)).Decode(&h.stored)
}
