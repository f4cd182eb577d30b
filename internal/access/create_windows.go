package access

import (
	"io/fs"
	"os"
	"unsafe"

	"golang.org/x/sys/windows"
)

func create(name string, perm fs.FileMode) (*os.File, error) {
	if perm&0o077 == 0 {
		return createPrivate(name, windows.FILE_ATTRIBUTE_NORMAL)
	}
	return os.OpenFile(name, os.O_RDWR|os.O_CREATE|os.O_EXCL, perm) // with the folder's access list
}

// CreateScratch makes a private file that the system removes when it is closed, however the process ends.
func CreateScratch(name string) (*os.File, error) {
	return createPrivate(name, windows.FILE_ATTRIBUTE_TEMPORARY|windows.FILE_FLAG_DELETE_ON_CLOSE)
}

func createLike(name string, perm fs.FileMode, like string, _ fs.FileInfo) (*os.File, error) {
	security, err := windows.GetNamedSecurityInfo(like, windows.SE_FILE_OBJECT, windows.DACL_SECURITY_INFORMATION)
	if perm&0o077 == 0 || err != nil || security == nil {
		return create(name, Private)
	}
	return createSecured(name, security, windows.FILE_ATTRIBUTE_NORMAL)
}

func createPrivate(name string, flags uint32) (*os.File, error) {
	user, err := windows.GetCurrentProcessToken().GetTokenUser()
	if err != nil {
		return nil, err
	}
	// An access list that inherits nothing (P), and allows (A) this user all file access (FA).
	security, err := windows.SecurityDescriptorFromString("D:P(A;;FA;;;" + user.User.Sid.String() + ")")
	if err != nil {
		return nil, err
	}
	return createSecured(name, security, flags)
}

func createSecured(name string, security *windows.SECURITY_DESCRIPTOR, flags uint32) (*os.File, error) {
	path, err := windows.UTF16PtrFromString(name)
	if err != nil {
		return nil, err
	}
	attributes := windows.SecurityAttributes{SecurityDescriptor: security}
	attributes.Length = uint32(unsafe.Sizeof(attributes))
	handle, err := windows.CreateFile(path, windows.GENERIC_READ|windows.GENERIC_WRITE, windows.FILE_SHARE_READ,
		&attributes, windows.CREATE_NEW, flags, 0)
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: name, Err: err}
	}
	return os.NewFile(uintptr(handle), name), nil
}
