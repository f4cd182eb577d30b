package export

import "github.com/rdblens/rdblens/internal/wording"

// The ways past a key or dump that cannot be exported as asked.

func useFormat(formats string) string {
	return "use " + wording.Say("export.Options.Format") + " " + formats
}

func exclude() string { return wording.Say("Filter.Exclude") + " the key" }

func useOrExclude(formats string) string { return "; " + useFormat(formats) + ", or " + exclude() }
