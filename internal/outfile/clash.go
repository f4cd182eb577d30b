package outfile

import (
	"io"
	"io/fs"
	"os"
)

// Clashes reports whether writing path, or its partial form, would destroy one
// of the inputs, under whatever name. The input "-" stands for stdin, which
// counts when it is redirected from a file.
func Clashes(path string, inputs []string, stdin io.Reader) bool {
	for _, output := range []string{path, PartialName(path)} {
		written, err := os.Stat(output)
		if err != nil || written.Mode()&fs.ModeCharDevice != 0 { // a terminal can be both
			continue
		}
		for _, input := range inputs {
			if read, err := statInput(input, stdin); err == nil && os.SameFile(written, read) {
				return true
			}
		}
	}
	return false
}

func statInput(name string, stdin io.Reader) (fs.FileInfo, error) {
	if name != "-" {
		return os.Stat(name)
	}
	if file, ok := stdin.(*os.File); ok {
		return file.Stat()
	}
	return nil, fs.ErrNotExist
}
