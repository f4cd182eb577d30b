package testdump

import (
	"fmt"
	"strings"

	"github.com/rdblens/rdblens/internal/resp"
)

// Log returns the text of an append-only file. Each line is an annotation, or a
// command whose words are parted by single spaces.
func Log(lines ...string) string {
	var log []byte
	for _, line := range lines {
		if strings.HasPrefix(line, "#") {
			log = fmt.Append(log, line, "\r\n")
		} else {
			log = resp.AppendCommand(log, strings.Split(line, " ")...)
		}
	}
	return string(log)
}
