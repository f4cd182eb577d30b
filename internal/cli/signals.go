package cli

import (
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"

	"github.com/rdblens/rdblens/internal/outfile"
)

// cleanUpTime bounds what is done after a signal, since a pipe or a network disk can block for ever.
const cleanUpTime = 3 * time.Second

var (
	cleanUps sync.Map   // a set of *func()
	exiting  sync.Mutex // taken, and never released, by whoever ends the process
)

// onSignal has cleanUp run, on another goroutine, if a signal ends the process before cancel is called.
func onSignal(cleanUp func()) (cancel func()) {
	cleanUps.Store(&cleanUp, nil)
	return func() { cleanUps.Delete(&cleanUp) }
}

// yieldToSignal never returns once a signal is being handled, so that the failures which its clean-up causes go unreported.
func yieldToSignal() {
	exiting.Lock()
	defer exiting.Unlock()
}

func handleSignals() {
	// A closed pipe then fails the write, where it would end the process with a temporary file in place.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	signals := make(chan os.Signal, 1)
	for _, s := range []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT, syscall.SIGABRT} {
		if !signal.Ignored(s) { // as under nohup
			signal.Notify(signals, s)
		}
	}
	go func() {
		number, _ := (<-signals).(syscall.Signal)
		exiting.Lock()
		exit := func() {
			outfile.DiscardAll()
			os.Exit(exitSignal + int(number))
		}
		time.AfterFunc(cleanUpTime, exit)
		var running sync.WaitGroup
		for cleanUp := range cleanUps.Range {
			running.Go(*cleanUp.(*func()))
		}
		running.Wait()
		exit()
	}()
}
