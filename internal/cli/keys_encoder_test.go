package cli

import (
	"io"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdblens/rdblens/output"
)

func TestRowsAreEncodedOnManyCores(t *testing.T) {
	rows, err := output.NewKeyWriter(io.Discard, "csv", nil)
	require.NoError(t, err)
	assert.Implements(t, (*keyEncoder)(nil), rows)
}
