package testdump

import (
	"fmt"
	"strings"
)

// Log returns the text of an append-only file. Each line is an annotation, or a
// command whose words are parted by single spaces.
func Log(lines ...string) string {
	var log []byte
	for _, line := range lines {
		if strings.HasPrefix(line, "#") {
			log = fmt.Append(log, line, "\r\n")
			continue
		}
		words := strings.Split(line, " ")
		log = fmt.Appendf(log, "*%d\r\n", len(words))
		for _, word := range words {
			log = fmt.Appendf(log, "$%d\r\n%s\r\n", len(word), word)
		}
	}
	return string(log)
}
