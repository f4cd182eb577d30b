package access

import (
	"encoding/binary"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

const fileACL, folderACL = "system.posix_acl_access", "system.posix_acl_default"

// readerACL is what `setfacl -m u:READER:r` makes of a file of mode 0600, which then shows as 0640.
func readerACL(reader uint32) []byte {
	const version, owner, user, group, mask, other, nobody = 2, 1, 2, 4, 16, 32, 1<<32 - 1
	list := binary.LittleEndian.AppendUint32(nil, version)
	for _, entry := range [][3]uint32{{owner, 6, nobody}, {user, 4, reader}, {group, 0, nobody}, {mask, 4, nobody}, {other, 0, nobody}} {
		list = binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(list, entry[0]|entry[1]<<16), entry[2])
	}
	return list
}

func setACL(t *testing.T, path, attribute string, list []byte) {
	if list == nil {
		return
	}
	err := unix.Setxattr(path, attribute, list, 0)
	if errors.Is(err, unix.ENOTSUP) {
		t.Skip("the temporary folder has no access lists")
	}
	require.NoError(t, err)
}

func TestANewFileIsNoWiderThanItsModel(t *testing.T) {
	defer syscall.Umask(syscall.Umask(0o022))
	for name, test := range map[string]struct {
		model, asked, want           fs.FileMode
		modelACL, folderACL, wantACL []byte
	}{
		"no model":               {asked: 0o666, want: 0o644},
		"private":                {model: 0o644, asked: 0o600, want: 0o600},
		"a private model":        {model: 0o600, asked: 0o666, want: 0o600},
		"the umask":              {model: 0o660, asked: 0o666, want: 0o640},
		"a list":                 {model: 0o600, asked: 0o666, want: 0o640, modelACL: readerACL(7), wantACL: readerACL(7)},
		"private despite a list": {model: 0o600, asked: 0o600, want: 0o600, modelACL: readerACL(7)},
		"the folder's list":      {model: 0o640, asked: 0o666, want: 0o640, folderACL: readerACL(8)},
		"both lists":             {model: 0o600, asked: 0o666, want: 0o640, modelACL: readerACL(7), folderACL: readerACL(8), wantACL: readerACL(7)},
	} {
		t.Run(name, func(t *testing.T) {
			folder := t.TempDir()
			model := filepath.Join(folder, "model")
			if test.model != 0 {
				require.NoError(t, errors.Join(os.WriteFile(model, nil, 0o600), os.Chmod(model, test.model)))
			}
			setACL(t, model, fileACL, test.modelACL)
			setACL(t, folder, folderACL, test.folderACL)

			file, err := Create(filepath.Join(folder, "new"), test.asked, model)
			require.NoError(t, err)
			defer file.Close()
			info, err := file.Stat()
			require.NoError(t, err)
			assert.Equal(t, test.want, info.Mode().Perm())
			list := make([]byte, 100)
			size, _ := unix.Getxattr(file.Name(), fileACL, list)
			assert.Equal(t, string(test.wantACL), string(list[:max(size, 0)]))
		})
	}
}

func TestAScratchFileIsPrivateAndHasNoName(t *testing.T) {
	folder := t.TempDir()
	t.Setenv("TMPDIR", folder)
	file, err := CreateScratch(filepath.Join(os.TempDir(), "scratch"))
	require.NoError(t, err)
	defer file.Close()
	info, err := file.Stat()
	require.NoError(t, err)
	assert.Equal(t, Private, info.Mode().Perm())
	names, err := os.ReadDir(folder)
	require.NoError(t, err)
	assert.Empty(t, names)
}
