package memory_test

import (
	"fmt"

	"github.com/rdblens/rdblens/analyze/memory"
	"github.com/rdblens/rdblens/parser"
)

// What would 100 short strings take as keys of their own, and as the fields of one hash?
func Example() {
	model, err := memory.NewModel(&parser.Info{}, memory.Options{Target: "redis-7.2"})
	if err != nil {
		panic(err)
	}
	restore := func(name string, size memory.Size, keys int64) int64 {
		keyspace := model.NewKeyspace()
		keyspace.Add(&memory.Resident{NameLen: len(name), Allocated: size.Allocated}, keys)
		return keyspace.Restore().Bytes
	}

	text := model.NewBuilder([]byte("user:10"), &parser.Entry{Type: parser.TypeString})
	text.SetLength(12)
	hash := model.NewBuilder([]byte("users"), &parser.Entry{Type: parser.TypeHash})
	for id := range int64(100) {
		hash.Add(&parser.Element{Name: parser.Text{Len: 2, IsInt: true, Int: id}, Value: parser.Text{Len: 12}})
	}
	fmt.Println(restore("user:10", text.Size(), 100), restore("users", hash.Size(), 1))
	// Output: 8224 1872
}
