package rdbwrite

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

// FUNCTION LOAD of Redis 7.2 answers each of these with "lib".
func TestLibraryName(t *testing.T) {
	for _, line := range []string{"#!lua name=lib", "#!lua  NAME=lib\r", `#!lua name="lib"`, "#!lua 'name=lib'"} {
		assert.Equal(t, "lib", LibraryName([]byte(line+"\nlocal name=1")), line)
	}
}
