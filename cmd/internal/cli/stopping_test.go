package cli

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/kernwright/kernwright/internal/testkit"
)

// noise returns rows whose class is a coin toss.
func noise() io.Reader {
	rng := testkit.Rand(1)
	var table []byte
	for range 8000 {
		table = fmt.Appendf(table, "%d,%.5f,%.5f,%d\n", rng.IntN(1000), rng.Float64(), rng.Float64(), rng.IntN(2))
	}
	return bytes.NewReader(table)
}

// slowTraining returns arguments under which [noise] takes minutes: a high cost and a tight tolerance.
func slowTraining(output string, more ...string) []string {
	return append([]string{"train", "-", "-o", output, "--cost", "1e8", "--tol", "1e-9"}, more...)
}

func TestTimeLimitKeepsTheModel(t *testing.T) {
	path := filepath.Join(t.TempDir(), "m.kw")
	trained := execute(t, noise(), slowTraining(path, "--json", "-q", "--time-limit", "1")...)
	warned := strings.HasPrefix(trained.stderr, "warning: not converged")
	if trained.code != 0 || !warned || !strings.Contains(trained.stdout, `"converged":false`) {
		t.Fatalf("train: %+v", trained)
	}
	if scored := execute(t, noise(), "eval", path, "-"); scored.code != 0 {
		t.Errorf("eval: %+v", scored)
	}
}

func TestTimeLimitEndsAReadThatBlocks(t *testing.T) {
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer w.Close()
	folder := t.TempDir()
	got := execute(t, r, "train", "-", "-o", filepath.Join(folder, "m.kw"), "--time-limit", "10ms")
	if got.code != exitFailure || !strings.Contains(got.stderr, "raise --time-limit") {
		t.Errorf("got %+v", got)
	}
	if left := testkit.Must(os.ReadDir(folder)); len(left) > 0 {
		t.Errorf("it left %v", left)
	}
}

// letChildrenGetSignals catches the signals that nohup or a background job
// ignores, since a child inherits an ignored signal and not a caught one.
func letChildrenGetSignals(t *testing.T) {
	_, stop := signal.NotifyContext(t.Context(), os.Interrupt, syscall.SIGHUP)
	t.Cleanup(stop)
}

func TestInterruptLeavesTheOldFile(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("one process cannot interrupt another here")
	}
	letChildrenGetSignals(t)
	folder := t.TempDir()
	path := filepath.Join(folder, "m.kw")
	writeFile(path, []byte("old"))
	command := exec.CommandContext(t.Context(), "kernwright", slowTraining(path)...)
	command.Stdin = noise()
	stderr := bufio.NewReader(testkit.Must(command.StderrPipe()))
	testkit.Must(0, command.Start())
	testkit.Must(stderr.ReadString('\n')) // the note about the header comes between reading and training
	testkit.Must(0, command.Process.Signal(os.Interrupt))
	message := testkit.Must(stderr.ReadString('\n'))
	err := command.Wait()

	if command.ProcessState.ExitCode() != exitFailure || message != "kernwright: interrupted\n" {
		t.Errorf("%v with %q", err, message)
	}
	left := testkit.Must(os.ReadDir(folder))
	if kept := readFile(path); len(left) != 1 || kept != "old" {
		t.Errorf("it left %v, with %q", left, kept)
	}
}
