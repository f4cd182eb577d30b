//go:build !unix

package replay

func removeAfterExit(string) (release func()) { return func() {} }
