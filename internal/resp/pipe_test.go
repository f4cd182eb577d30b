package resp

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/require"
)

type recorder struct {
	bytes.Buffer
	ends []int
}

func (r *recorder) Write(p []byte) (int, error) {
	r.ends = append(r.ends, r.Len()+len(p))
	return r.Buffer.Write(p)
}

func TestAPipeNeverStopsBetweenCommands(t *testing.T) {
	command := Failure("x")
	all := bytes.Repeat(command, 20)
	for size := 8; size < 2*len(command); size++ {
		var out recorder
		pipe, err := NewPipe(&out, size)
		require.NoError(t, err)
		for range 20 {
			_, err = pipe.Write(command)
			require.NoError(t, err)
		}
		for _, end := range out.ends {
			require.Greater(t, (end+2)%len(command), 2, "writes of %d", size)
		}
		require.NoError(t, pipe.Flush())
		require.Equal(t, all, out.Bytes())
	}
}
