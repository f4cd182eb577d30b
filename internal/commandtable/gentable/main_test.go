//go:build servers

package main

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTableIsCurrent(t *testing.T) {
	want, err := generate()
	require.NoError(t, err)
	got, err := os.ReadFile("../commands.txt")
	require.NoError(t, err)
	require.Equal(t, want, string(got), "run go generate ./internal/commandtable")
}
