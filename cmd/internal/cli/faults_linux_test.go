package cli

import (
	"bytes"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/kernwright/kernwright/internal/testkit"
)

const (
	sandboxRows  = "1,2,u\n3,1,v\n"
	sandboxFiles = 3
)

// A sandbox is a folder with three files: data, its model m.kw, and an earlier output, out.
type sandbox struct {
	t      *testing.T
	folder string
}

func newSandbox(t *testing.T) sandbox {
	s := sandbox{t: t, folder: t.TempDir()}
	writeFile(s.path("data"), []byte(sandboxRows))
	testkit.Must(0, os.WriteFile(s.path("out"), []byte("earlier"), 0o666))
	testkit.Must(s.shell("kernwright train data -o m.kw").Output())
	return s
}

func (s sandbox) path(name string) string { return filepath.Join(s.folder, name) }

func (s sandbox) shell(script string) *exec.Cmd {
	command := exec.CommandContext(s.t.Context(), "sh", "-c", script)
	command.Dir = s.folder
	return command
}

func (s sandbox) wantFailure(command *exec.Cmd, want string) {
	s.t.Helper()
	output, _ := command.CombinedOutput() // the exit code tells of the error
	if command.ProcessState.ExitCode() != exitFailure || !bytes.Contains(output, []byte(want)) {
		s.t.Errorf("%v: %v with %q, want %q", command, command.ProcessState, output, want)
	}
	s.wantUntouched(sandboxFiles)
}

func (s sandbox) wantUntouched(files int) {
	s.t.Helper()
	for name, want := range map[string]string{"out": "earlier", "data": sandboxRows} {
		if got := readFile(s.path(name)); got != want {
			s.t.Errorf("%s holds %q", name, got)
		}
	}
	if left := testkit.Must(os.ReadDir(s.folder)); len(left) != files {
		s.t.Errorf("the folder holds %v", left)
	}
}

// isWriting reports whether an output is half written.
func (s sandbox) isWriting() bool {
	for _, path := range testkit.Must(filepath.Glob(s.path(".kernwright-*"))) {
		if info, err := os.Stat(path); err == nil && info.Size() > 0 {
			return true
		}
	}
	return false
}

func TestAFullDisk(t *testing.T) {
	s := newSandbox(t)
	s.wantFailure(s.shell("ulimit -f 1; kernwright train data -o out"), "out: cannot write: file too large")
	s.wantFailure(s.shell("ulimit -f 0; kernwright predict m.kw data -o out"), "out: cannot write: file too large")
	s.wantFailure(s.shell("kernwright train data -o /dev/full"), "no space left on device")
	s.wantFailure(s.shell("kernwright predict m.kw data >/dev/full"), "no space left on device")
}

func TestOneOutputThatFailsLeavesTheOthersAsTheyWere(t *testing.T) {
	s := newSandbox(t)
	rings := filepath.Join(t.TempDir(), "rings.csv")
	writeRings(rings, 60)
	for _, command := range []string{"thin --points 5", "grow --atoms 3", "tune --cost 1 --kernel gaussian,rate=1"} {
		s.wantFailure(s.shell("kernwright "+command+" "+rings+" -o out --report /dev/full"), "no space left")
	}

	// The model and its range fit in the limit of 1024 bytes, and the labels do not.
	long := filepath.Join(t.TempDir(), "long.csv")
	writeFile(long, []byte("x,y\n1,"+strings.Repeat("u", 2000)+"\n3,v\n"))
	mustRun(t, "train", long, "-o", s.path("m.kw"))
	s.wantFailure(s.shell("ulimit -f 2; kernwright export m.kw --format libsvm -o out"), "out.labels: cannot write")
}

func TestAnOutputIsNoMoreReadableThanItsInput(t *testing.T) {
	s := newSandbox(t)
	writeRings(s.path("rings"), 60)
	for _, c := range []struct{ script, want string }{
		{"chmod 600 rings; kernwright train rings -o a; stat -c %a a", "600"},
		{"kernwright train - -o b <rings; stat -c %a b", "600"},
		{"kernwright export a -o a.onnx; stat -c %a a.onnx", "600"},
		{"kernwright thin rings --points 5 -o c --report d; stat -c %a c d", "600 600"},
		{"kernwright kernel matrix gaussian rings -o e.csv; stat -c %a e.csv", "600"},
		{"kernwright tune rings --cost 1 --depths 0:0 --work w; stat -c %a w w/search.json", "700 600"},
		{"stat -c %a w/chain-* | uniq", "600"},
		{"chmod 640 rings; kernwright grow rings --atoms 3 -o f; stat -c %a f", "640"},
		{"chmod 664 out; kernwright train data -o out; stat -c %a out", "664"},
		{"kernwright train rings -o out; stat -c %a out", "660"},
		{"cat rings | kernwright train - -o g; stat -c %a g", "644"},
	} {
		output, err := s.shell("set -e; umask 022; " + c.script + " >modes").CombinedOutput()
		if got := strings.Join(strings.Fields(readFile(s.path("modes"))), " "); err != nil || got != c.want {
			t.Errorf("%s: got %s, want %s: %s", c.script, got, c.want, output)
		}
	}
}

func TestAnOutputThatIsAnInput(t *testing.T) {
	s := newSandbox(t)
	s.wantFailure(s.shell("kernwright train data -o ./data"), "would replace the input")
	s.wantFailure(s.shell("kernwright predict m.kw - -o data <data"), "would replace the input")
}

func TestAReadOnlyFolder(t *testing.T) {
	s := newSandbox(t)
	command := s.shell("kernwright train data -o out")
	if os.Geteuid() == 0 { // root may write anywhere
		runAsNobody(t, command)
	}
	testkit.Must(0, os.Chmod(s.folder, 0o555))
	defer func() { testkit.Must(0, os.Chmod(s.folder, 0o755)) }()
	s.wantFailure(command, "out: cannot write: permission denied")
}

// runAsNobody gives a command to a user without rights, with a copy of kernwright that it can reach.
func runAsNobody(t *testing.T, command *exec.Cmd) {
	const nobody = 65534
	bin := t.TempDir()
	program := testkit.Must(os.ReadFile(testkit.Must(exec.LookPath("kernwright"))))
	testkit.Must(0, os.WriteFile(filepath.Join(bin, "kernwright"), program, 0o755))
	testkit.Must(0, os.Chmod(filepath.Dir(bin), 0o755))
	command.Env = []string{"PATH=" + bin}
	command.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
}

// startWriting returns once the predictions of a stream are half written, as they stay until it is closed.
func (s sandbox) startWriting(setUp string) (*exec.Cmd, io.Closer) {
	command := s.shell(setUp + "exec kernwright predict m.kw - -o out --threads 1")
	stdin := testkit.Must(command.StdinPipe())
	testkit.Must(0, command.Start())
	for !s.isWriting() {
		testkit.Must(io.WriteString(stdin, strings.Repeat(sandboxRows, 50000)))
	}
	return command, stdin
}

func TestAnIgnoredSignalStaysIgnored(t *testing.T) {
	s := newSandbox(t)
	command, stdin := s.startWriting("trap '' INT HUP; ")
	testkit.Must(0, errors.Join(command.Process.Signal(syscall.SIGINT), command.Process.Signal(syscall.SIGHUP)))
	testkit.Must(0, stdin.Close())
	if err := command.Wait(); err != nil || !strings.HasPrefix(readFile(s.path("out")), "u\nv\n") {
		t.Errorf("it did not finish: %v", err)
	}
}

func TestASignalDuringAWrite(t *testing.T) {
	letChildrenGetSignals(t)
	for sent, filesLeft := range map[syscall.Signal]int{
		syscall.SIGINT:  sandboxFiles,
		syscall.SIGTERM: sandboxFiles,
		syscall.SIGHUP:  sandboxFiles,
		syscall.SIGKILL: sandboxFiles + 1, // nothing can tidy up after it
	} {
		s := newSandbox(t)
		command, _ := s.startWriting("")
		testkit.Must(0, command.Process.Signal(sent))
		if err := command.Wait(); err == nil {
			t.Errorf("after %v, it succeeded", sent)
		}
		s.wantUntouched(filesLeft)
	}
}

func TestAClosedPipe(t *testing.T) {
	s := newSandbox(t)
	output, err := s.shell(`yes 1,2,u | kernwright predict m.kw - --quiet | head -n 2`).CombinedOutput()
	if string(output) != "u\nu\n" || err != nil {
		t.Errorf("got %q, %v", output, err)
	}
	s.wantUntouched(sandboxFiles)
}
