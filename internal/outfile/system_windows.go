package outfile

import (
	"io/fs"
	"os"

	"golang.org/x/sys/windows"
)

const errCrossDevice = windows.ERROR_NOT_SAME_DEVICE

// keepOwner does nothing: a new file inherits its folder's access list.
func keepOwner(*os.File, fs.FileInfo) {}
