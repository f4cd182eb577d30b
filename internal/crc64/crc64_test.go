package crc64

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestUpdateGivesTheCatalogueCheckValue(t *testing.T) {
	assert.Equal(t, uint64(0xe9c6d914c4b8d9ca), Update(0, []byte("123456789")))
}
