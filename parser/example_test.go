package parser_test

import (
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"strings"

	"github.com/rdblens/rdblens/parser"
)

func Example() {
	file, err := os.Open("../fixtures/demo.rdb")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = file.Close() }()

	reader := parser.NewReader(file)
	for {
		entry, err := reader.Next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			fmt.Println(err)
			return
		}
		if entry.Type == parser.TypeZSet {
			fmt.Printf("%s has %d members\n", entry.Key, entry.Elements)
		}
	}
	fmt.Println("checksum", reader.Info().Checksum)
	// Output:
	// chart:episodes has 12000 members
	// checksum ok
}

// fieldPrinter asks for the bytes of strings up to 16 bytes long.
type fieldPrinter struct{ parser.NopVisitor }

func (fieldPrinter) Table(int64) parser.Detail         { return 16 }
func (fieldPrinter) Block(*parser.Block) parser.Detail { return 16 }

func (fieldPrinter) Element(field *parser.Element) {
	fmt.Printf("%s: %d bytes\n", field.Name.Bytes, field.Value.Len)
}

func ExampleReader_ReadValue() {
	const dump = "REDIS0003\x04\x06user:1\x02\x04name\x03Ada\x04born\xc1\x17\x07\xff"
	reader := parser.NewReader(strings.NewReader(dump))
	if _, err := reader.NextKey(); err != nil {
		log.Fatal(err)
	}
	if err := reader.ReadValue(fieldPrinter{}); err != nil {
		log.Fatal(err)
	}
	// Output:
	// name: 3 bytes
	// born: 4 bytes
}

func ExampleError() {
	reader := parser.NewReader(strings.NewReader("REDIS0011\x00\x01a\x01v\x00\x01b\x09cut"))
	var err error
	for err == nil {
		_, err = reader.Next()
	}
	fmt.Println(errors.Is(err, io.ErrUnexpectedEOF))
	fmt.Println(err)
	// Output:
	// true
	// cut short: unexpected EOF, at offset 21, in key b; last good key: a
}
