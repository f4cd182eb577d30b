package cli

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/rdblens/rdblens/fixtures"
	"github.com/rdblens/rdblens/internal/testdump"
)

var update = flag.Bool("update", false, "rewrite the expected output in testdata/golden")

// TestMain makes the test binary serve as rdblens, on the PATH of every test.
// The clock stands still, at $NOW in RFC 3339 or else on the morning after the fixtures were saved.
func TestMain(m *testing.M) {
	now, err := time.Parse(time.RFC3339, cmp.Or(os.Getenv("NOW"), "2027-01-03T08:00:00Z"))
	if err != nil {
		panic(err)
	}
	clock = func() time.Time { return now }
	testscript.Main(m, map[string]func(){"rdblens": func() { os.Exit(Main()) }})
}

// TestGolden runs the scripts in testdata/golden, each in a folder with the
// fixtures. To accept a change of output, run this and read the diff:
//
//	go test ./internal/cli -run Golden -update
//
// Beside testscript's own commands, a script has these:
//
//	run STATUS ARG...   run rdblens, require that exit status, and add its output to the transcript
//	show FILE...        add files to the transcript
//	cut FROM SIZE TO    copy the first SIZE bytes of a file
//	flip FROM AT TO     copy a file with the byte at that offset inverted
//	nights FOLDER N     write N nightly dumps, in which one family grows by 100 keys a night
//	modules FILE N      write a dump with a value of each module type that is sized, one that is not, and an index; N varies some
//
// It ends with "cmp transcript want".
func TestGolden(t *testing.T) {
	testscript.RunT(diffOnly{t}, testscript.Params{
		Dir: "testdata/golden", UpdateScripts: *update, RequireExplicitExec: true, RequireUniqueNames: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			return copyFixtures(env.WorkDir)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"run": scriptCommand(1, runRdblens), "show": scriptCommand(1, showFiles), "nights": scriptCommand(2, writeNights),
			"modules": scriptCommand(2, writeModules),
			"cut":     copyEdited(func(data []byte, size int) []byte { return data[:size] }),
			"flip": copyEdited(func(data []byte, at int) []byte {
				data[at] ^= 0xff
				return data
			}),
		},
	})
}

// diffOnly keeps the raw output of every command out of the log of a transcript that differs.
type diffOnly struct{ *testing.T }

func (t diffOnly) Verbose() bool { return testing.Verbose() }

func (t diffOnly) Run(name string, script func(testscript.T)) {
	t.T.Run(name, func(t *testing.T) { script(diffOnly{t}) })
}

func (t diffOnly) Log(args ...any) {
	log := fmt.Sprint(args...)
	t.T.Log(visibleBytes(log[max(0, strings.LastIndex(log, "> cmp transcript want")):]))
}

func TestEveryScriptComparesItsTranscript(t *testing.T) {
	scripts, err := filepath.Glob("testdata/golden/*")
	for _, script := range scripts {
		text, readErr := os.ReadFile(script)
		if err = errors.Join(err, readErr); !strings.Contains(string(text), "\ncmp transcript want\n-- ") {
			t.Errorf(`%s does not end with "cmp transcript want"`, script)
		}
	}
	if err != nil {
		t.Fatal(err)
	}
}

func copyFixtures(to string) error {
	for _, glob := range []string{"*.rdb", "*/*.rdb", "*.txt", "appendonlydir/*"} {
		paths, _ := filepath.Glob(fixtures.Path(glob)) // the patterns are well formed
		for _, path := range paths {
			data, err := os.ReadFile(path)
			copied := filepath.Join(to, strings.TrimPrefix(path, fixtures.Path(".")))
			if err := errors.Join(err, os.MkdirAll(filepath.Dir(copied), 0o700), os.WriteFile(copied, data, 0o600)); err != nil {
				return err
			}
		}
	}
	return nil
}

func scriptCommand(leastArgs int, do func(*testscript.TestScript, []string)) func(*testscript.TestScript, bool, []string) {
	return func(ts *testscript.TestScript, negated bool, args []string) {
		if negated || len(args) < leastArgs {
			ts.Fatalf("wrong usage; see TestGolden")
		}
		do(ts, args)
	}
}

func scriptNumber(ts *testscript.TestScript, text string) int {
	n, err := strconv.Atoi(text)
	ts.Check(err)
	return n
}

func runRdblens(ts *testscript.TestScript, args []string) {
	status := 0
	if err := ts.Exec("rdblens", args[1:]...); err != nil {
		exit, ran := errors.AsType[*exec.ExitError](err)
		if !ran {
			ts.Fatalf("%v", err)
		}
		status = exit.ExitCode()
	}
	if want := scriptNumber(ts, args[0]); status != want {
		ts.Fatalf("exit status %d, want %d", status, want)
	}
	text := readable(ts, ts.ReadFile("stdout"))
	for line := range strings.Lines(ts.ReadFile("stderr")) {
		text += strings.TrimRight("2> "+strings.TrimSuffix(line, "\n"), " ") + "\n"
	}
	transcribe(ts, strings.Join(append([]string{"rdblens"}, args[1:]...), " "), text)
}

func showFiles(ts *testscript.TestScript, names []string) {
	for _, name := range names {
		transcribe(ts, "show "+name, readable(ts, ts.ReadFile(name)))
	}
}

func transcribe(ts *testscript.TestScript, command, output string) {
	file, err := os.OpenFile(ts.MkAbs("transcript"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	ts.Check(err)
	_, err = file.WriteString(visibleBytes("$ " + command + "\n" + output))
	ts.Check(errors.Join(err, file.Close()))
}

func copyEdited(edit func([]byte, int) []byte) func(*testscript.TestScript, bool, []string) {
	return scriptCommand(3, func(ts *testscript.TestScript, args []string) {
		ts.Check(os.WriteFile(ts.MkAbs(args[2]), edit([]byte(ts.ReadFile(args[0])), scriptNumber(ts, args[1])), 0o600))
	})
}

func writeNights(ts *testscript.TestScript, args []string) {
	const day, emptyServer, keyMemory = 86400, 1_000_000, 1100
	ts.Check(os.MkdirAll(ts.MkAbs(args[0]), 0o700))
	for night := range scriptNumber(ts, args[1]) {
		users, events := 200, 100*(night+1)
		dump := testdump.Undated().Aux("ctime", strconv.Itoa(testdump.SavedAt+night*day)).
			Aux("used-mem", strconv.Itoa(emptyServer+(users+events)*keyMemory))
		for i := range users {
			dump.String(fmt.Sprint("user:", 1000+i), 1000)
		}
		for i := range events {
			dump.String(fmt.Sprint("event:", 1000+i), 1000)
		}
		ts.Check(os.WriteFile(ts.MkAbs(fmt.Sprintf("%s/%02d.rdb", args[0], night+1)), dump.Bytes(), 0o600))
	}
}

func writeModules(ts *testscript.TestScript, args []string) {
	n, zeros := scriptNumber(ts, args[1]), func(size int) string { return string(make([]byte, size)) }
	vector := func(name string, link int) []any { return []any{name, zeros(4), 7, 1, 1 << 24, 1, 32, link, 0, 0} }
	sample := func(ms byte) string { return string([]byte{ms}) + zeros(13) + "\xf0\x3f" } // its value is 1
	field := []any{"embedding\x00", 0, 16, 0, 0, 512, 2, 1, 1024, 0, 128, 2, 0, 16, 200, 10, 0.01}
	dump := testdump.New().Release("8.8.0").Aux("used-mem", "3000000").
		ModuleData("ft_index0", 25, 1, "pages\x00", 8, 1, field, "HASH\x00", 1, "page:\x00", 0, 0, 0, 0, 1.0, 0, 0, 1, "the\x00", 0, 0).
		Hash("page:1", 2).
		Module("order:1", "ReJSON-RL", 3, fmt.Sprintf(`{"buyer":"Ada","items":[{"sku":"A1","count":%d},{"sku":"B2","count":1}]}`, n)).
		Module("heat", "TSDB-TYPE", 9, "heat", 0, 48, 1, 20, 1.0, 2, 0, 0, 0, 0.0, 1, "room", "attic", 0, 1, 10, 2, 48, sample(10)+sample(20)+zeros(16)).
		Module("faces", "vectorset", 0, 4, 2, 16<<8|1, 0, vector("a", 2), vector("b", 1)).
		Module("seen", "MBbloom--", 4, n, 1, 5, 2, 100_000, 0.01, 7, 9.585, 8*119_816, 0, zeros(119_816), n).
		Module("banned", "MBbloomCF", 4, 1, 512, 9, 1, 2, 20, 1, 512, zeros(1024)).
		Module("clicks", "CMSk-TYPE", 0, 100, 5, 77, zeros(2000)).
		Module("fruit", "TopK-TYPE", 0, 2, 8, 7, 0.9, zeros(448), zeros(40)+"\x03"+zeros(7), "\x00", "apple\x00").
		Module("delays", "TDIS-TYPE", 0, 100.0, 1.0, 2.0, 610, 2, 0, 1, 5.0, 0.0, 1.0, 2.0, 4.0, 1.0).
		Module("other", "hellotype", 0, 1, 7)
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), dump.Bytes(), 0o600))
}
