package memory

import (
	"fmt"
	"slices"
	"strings"
)

// A Setting is a limit past which a value is no longer packed.
type Setting uint8

// The settings.
const (
	NoSetting Setting = iota
	HashEntries
	HashValue
	SetEntries
	SetValue
	IntsetEntries
	ZSetEntries
	ZSetValue

	// SettingCount is the number of settings, NoSetting included.
	SettingCount = int(iota)
)

var settingNames = [SettingCount]string{
	"", "hash-max-listpack-entries", "hash-max-listpack-value", "set-max-listpack-entries", "set-max-listpack-value",
	"set-max-intset-entries", "zset-max-listpack-entries", "zset-max-listpack-value",
}

// String returns the setting's directive as today's servers spell it.
func (s Setting) String() string { return settingNames[s] }

// NameIn returns the setting's directive as the named release spells it.
func (s Setting) NameIn(target string) string {
	if r := named(target); r != nil && !r.listpacks {
		return strings.Replace(s.String(), "listpack", "ziplist", 1)
	}
	return s.String()
}

// MarshalText writes the setting's directive.
func (s Setting) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText reads a setting's directive.
func (s *Setting) UnmarshalText(text []byte) error {
	i := slices.Index(settingNames[:], string(text))
	if i < 0 {
		return fmt.Errorf("unknown setting %q", text)
	}
	*s = Setting(i)
	return nil
}
