package replay

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

// The names are those that the modules' sources pass to RedisModule_Replicate, or replicate verbatim.
func TestWhatModulesLogIsReplayed(t *testing.T) {
	for name := range strings.FieldsSeq(`FT._CREATEIFNX _FT._CREATEIFNX _FT._ALTERIFNX _FT._DROPINDEXIFX _FT._ALIASADDIFNX
		_FT._ALIASDELIFX _FT.ALIASUPDATE _FT.SYNUPDATE _FT.DICTADD FT.SUGADD TS.MADD CF.COMPACT BF.LOAD JSON.FORGET`) {
		assert.Equal(t, copied, treatments()[name], name)
	}
	for name := range strings.FieldsSeq("_FT.CONFIG _FT.DEBUG FT._DEBUG SEARCH.CLUSTERSET") {
		assert.Equal(t, refused, treatments()[name], name)
	}
}
