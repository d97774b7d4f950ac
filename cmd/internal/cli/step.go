package cli

import (
	"time"

	"github.com/schollz/progressbar/v3"
)

const (
	barDelay  = 300 * time.Millisecond // shorter work draws no bar
	barRedraw = 100 * time.Millisecond
	barTicks  = 1000
	logPeriod = time.Minute // between lines of progress in a log
)

// A step is a long part of a command's work. It keeps the time, and draws a
// progress bar on a terminal.
type step struct {
	// progress is for the library's settings. It is nil if there is nothing to show.
	progress func(done float64)

	start time.Time
	bar   *progressbar.ProgressBar
}

// begin starts a step. The word is for its bar, as in "training".
func (a *app) begin(doing string, more ...progressbar.Option) *step {
	s := &step{start: time.Now()}
	if a.quiet || !isTerminal(a.stderr) {
		return s
	}
	options := append([]progressbar.Option{
		progressbar.OptionSetWriter(a.stderr),
		progressbar.OptionSetDescription(doing),
		progressbar.OptionThrottle(barRedraw),
		progressbar.OptionSetPredictTime(false),
		progressbar.OptionSetElapsedTime(true),
	}, more...)
	s.progress = func(done float64) {
		if time.Since(s.start) < barDelay {
			return
		}
		if s.bar == nil {
			// One tick more than is ever reached keeps the bar up until the step ends.
			s.bar = progressbar.NewOptions(barTicks+1, options...)
		}
		_ = s.bar.Set(int(done * barTicks)) // a bar that cannot be drawn is no reason to stop
	}
	return s
}

// beginLong is begin for a step that may take hours. Its bar has the time left.
// Off a terminal, as in a job's log, it writes a line every minute.
func (a *app) beginLong(doing string) *step {
	s := a.begin(doing, progressbar.OptionSetPredictTime(true))
	if s.progress != nil || a.quiet {
		return s
	}
	lastLine := s.start
	s.progress = func(done float64) {
		if time.Since(lastLine) < logPeriod || done <= 0 || done >= 1 {
			return
		}
		lastLine = time.Now()
		left := time.Duration(float64(time.Since(s.start)) * (1 - done) / done)
		a.say("%s: %.0f%% done, about %v left", doing, 100*done, left.Round(time.Second))
	}
	return s
}

// end clears the bar, and returns the seconds that the step took.
func (s *step) end() float64 {
	seconds := time.Since(s.start).Seconds()
	if s.bar != nil {
		_ = s.bar.Clear() // as for drawing it
	}
	return seconds
}
