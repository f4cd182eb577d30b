//go:build !purego

package crc16

import "testing"

func TestSumsWithoutWideRegisters(t *testing.T) {
	defer func(was bool) { foldsWide = was }(foldsWide)
	foldsWide = false
	TestSumsAgreeWithTheDefinitionOfTheCRC(t)
}
