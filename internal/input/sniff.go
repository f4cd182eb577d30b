package input

import (
	"archive/tar"
	"bytes"
	"errors"
	"fmt"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/rdblens/rdblens/parser"
)

const (
	// headSize is how much of a file decides what it is: one tar header.
	headSize       = 512
	tarMagicOffset = 257
	rdbHeaderSize  = 9
)

func startsWith(head []byte, magics ...string) bool {
	for _, magic := range magics {
		if bytes.HasPrefix(head, []byte(magic)) {
			return true
		}
	}
	return false
}

// isDump recognises "REDIS" with four digits and "VALKEY" with three.
func isDump(head []byte) bool {
	if len(head) < rdbHeaderSize {
		return false
	}
	product := string(bytes.TrimRight(head[:rdbHeaderSize], digits))
	return product == "REDIS" || product == "VALKEY"
}

// headerOf returns what a dump says of itself ahead of its first key. Damage is for the real read to find.
func headerOf(head []byte) *parser.Info {
	r := parser.NewReader(bytes.NewReader(head))
	_, _ = r.NextKey()
	return r.Info()
}

// hasTarMagic recognises the ustar, pax and GNU formats, even with a damaged header.
func hasTarMagic(head []byte) bool {
	return len(head) > tarMagicOffset && startsWith(head[tarMagicOffset:], "ustar\x00", "ustar  \x00")
}

// isTar goes by the header's checksum, since the v7 format and a volume label have no magic.
func isTar(head []byte) bool {
	if len(head) < headSize || head[0] == 0 {
		return false
	}
	_, err := tar.NewReader(bytes.NewReader(head)).Next()
	return !errors.Is(err, tar.ErrHeader)
}

func isZip(head []byte) bool { return startsWith(head, "PK\x03\x04", "PK\x05\x06", "PK\x07\x08") }

// isCommandLog recognises an append-only file without a snapshot: a RESP array, or a timestamp annotation.
func isCommandLog(head []byte) bool {
	return startsWith(head, "#TS:") ||
		startsWith(head, "*") && startsWith(bytes.TrimLeft(head[1:], digits), "\r\n$")
}

// jsonOpening reports whether head starts a JSON object, and whether that opens as our reports do.
func jsonOpening(head []byte) (object, report bool) {
	// A head that ends within a character still gives the text before it.
	decoded, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), head)
	text := strings.Join(strings.Fields(string(decoded)), "")
	format, found := strings.CutPrefix(text, `{"format":`)
	// The second is how a report opens once jq -S has sorted its fields.
	return strings.HasPrefix(text, "{"), found && strings.IndexAny(format, digits) == 0 || strings.HasPrefix(text, `{"biggest":[`)
}

// refusals lists wrappers that are recognised but not read, with a command that
// writes their content to standard output.
var refusals = []struct {
	what, command string
	magics        []string
}{
	{"lzma compression", "xz -dc FILE", []string{"\x5d\x00\x00"}},
	{"lzip compression", "lzip -dc FILE", []string{"LZIP\x01"}},
	{"a 7z archive", "7z x -so FILE", []string{"7z\xbc\xaf\x27\x1c"}},
	{"a RAR archive", "unrar p -inul FILE", []string{"Rar!\x1a\x07"}},
	{"lzop compression", "lzop -dc FILE", []string{"\x89LZO\x00\r\n\x1a\n"}},
	{"snappy compression", "snzip -dc FILE", []string{"\xff\x06\x00\x00sNaPpY", "\x82SNAPPY\x00"}},
	{".Z compression", "gzip -dc FILE", []string{"\x1f\x9d"}},
	{"age encryption", "age -d -i KEY FILE", []string{"age-encryption.org/", "-----BEGIN AGE ENCRYPTED FILE"}},
	{"OpenSSL encryption", "openssl enc -d -CIPHER -in FILE", []string{"Salted__", "U2FsdGVkX1"}},
	{"GPG encryption", "gpg -d FILE", []string{
		"-----BEGIN PGP MESSAGE",
		// A first packet, in the old or new framing, with a session key for a passphrase,
		"\x8c\x0d\x04", "\x8c\x04\x04", "\x8c\x2e\x04", "\x8c\x4d\x05", "\xc3\x0d\x04", "\xc3\x2e\x04",
		// or for a Curve25519 or P-256 key, or an RSA key of 2048, 3072 or 4096 bits.
		"\x84\x5e\x03", "\x84\x4e\x03", "\x84\x7e\x03", "\xc1\x5e\x03", "\xc1\x7e\x03",
		"\x85\x01\x0c\x03", "\x85\x01\x8c\x03", "\x85\x02\x0c\x03",
		"\xc1\xc0\x4c\x03", "\xc1\xc0\xcc\x03", "\xc1\xc1\x4c\x03",
	}},
}

// refusal returns the error for a wrapper that is not read, or nil.
func refusal(head []byte) error {
	for _, r := range refusals {
		if startsWith(head, r.magics...) {
			return fmt.Errorf("%s is not supported; use a pipe: %s | rdblens -", r.what, r.command)
		}
	}
	return nil
}
