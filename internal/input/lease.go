package input

import (
	"io"
	"io/fs"
	"sync"
)

// A lease lends a decoder to a caller who may read ahead on another goroutine.
// Ending it waits for a read under way, so that the decoder can be drained.
type lease struct {
	mutex  sync.Mutex
	reader io.Reader
}

func (l *lease) Read(p []byte) (int, error) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.reader == nil {
		return 0, fs.ErrClosed
	}
	return l.reader.Read(p)
}

func (l *lease) end() {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.reader = nil
}
