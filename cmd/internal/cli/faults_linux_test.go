package cli

import (
	"bytes"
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

// The predictions of a stream that never ends are always half written.
func TestASignalDuringAWrite(t *testing.T) {
	for signal, filesLeft := range map[syscall.Signal]int{
		syscall.SIGINT:  sandboxFiles,
		syscall.SIGTERM: sandboxFiles,
		syscall.SIGKILL: sandboxFiles + 1, // nothing can tidy up after it
	} {
		s := newSandbox(t)
		command := s.shell("exec kernwright predict m.kw - -o out --threads 1")
		stdin := testkit.Must(command.StdinPipe())
		testkit.Must(0, command.Start())
		for !s.isWriting() {
			testkit.Must(io.WriteString(stdin, strings.Repeat(sandboxRows, 50000)))
		}
		testkit.Must(0, command.Process.Signal(signal))
		if err := command.Wait(); err == nil {
			t.Errorf("after %v, it succeeded", signal)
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
