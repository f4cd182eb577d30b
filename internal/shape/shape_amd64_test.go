//go:build !purego

package shape

import "testing"

func TestAVX2AgreesWithPortableCode(t *testing.T) {
	defer func(was bool) { hasAVX512 = was }(hasAVX512)
	hasAVX512 = false
	TestAssemblyAgreesWithPortableCode(t)
}
