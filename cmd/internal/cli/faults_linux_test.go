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

// A scene is a folder with data, its model m.kw, and an earlier output, out.
type scene struct {
	*testing.T
	folder string
}

const sceneRows = "1,2,u\n3,1,v\n"

func newScene(t *testing.T) scene {
	t.Helper()
	s := scene{t, t.TempDir()}
	testkit.Must(0, errors.Join(os.WriteFile(s.path("data"), []byte(sceneRows), 0o644), os.WriteFile(s.path("out"), []byte("earlier"), 0o666)))
	testkit.Must(s.command("kernwright train data -o m.kw").Output())
	return s
}

func (s scene) path(name string) string { return filepath.Join(s.folder, name) }

func (s scene) command(script string) *exec.Cmd {
	c := exec.CommandContext(s.Context(), "sh", "-c", script)
	c.Dir = s.folder
	return c
}

func (s scene) wantFailure(c *exec.Cmd, want string) {
	s.Helper()
	said, _ := c.CombinedOutput()
	if c.ProcessState.ExitCode() != exitFailure || !bytes.Contains(said, []byte(want)) {
		s.Errorf("%v: %v with %q, want %q", c, c.ProcessState, said, want)
	}
	s.wantUntouched(3)
}

func (s scene) wantUntouched(files int) {
	s.Helper()
	out, left := string(testkit.Must(os.ReadFile(s.path("out")))), testkit.Must(os.ReadDir(s.folder))
	if out != "earlier" || len(left) != files || string(testkit.Must(os.ReadFile(s.path("data")))) != sceneRows {
		s.Errorf("out holds %q, among %v; or the data changed", out, left)
	}
}

func TestAFullDisk(t *testing.T) {
	s := newScene(t)
	s.wantFailure(s.command("ulimit -f 1; kernwright train data -o out"), "out: cannot write: file too large")
	s.wantFailure(s.command("ulimit -f 0; kernwright predict m.kw data -o out"), "out: cannot write: file too large")
	s.wantFailure(s.command("kernwright train data -o /dev/full"), "no space left on device")
	s.wantFailure(s.command("kernwright predict m.kw data >/dev/full"), "no space left on device")
}

func TestAnOutputThatIsAnInput(t *testing.T) {
	s := newScene(t)
	s.wantFailure(s.command("kernwright train data -o ./data"), "would replace the input")
	s.wantFailure(s.command("kernwright predict m.kw - -o data <data"), "would replace the input")
}

func TestAReadOnlyFolder(t *testing.T) {
	s := newScene(t)
	c := s.command("kernwright train data -o out")
	if os.Geteuid() == 0 { // root may write anywhere, so another user runs a copy that it can reach
		bin := t.TempDir()
		program := testkit.Must(os.ReadFile(testkit.Must(exec.LookPath("kernwright"))))
		testkit.Must(0, errors.Join(os.WriteFile(filepath.Join(bin, "kernwright"), program, 0o755), os.Chmod(filepath.Dir(bin), 0o755)))
		c.Env = []string{"PATH=" + bin}
		c.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 65534, Gid: 65534}}
	}
	testkit.Must(0, os.Chmod(s.folder, 0o555))
	defer func() { testkit.Must(0, os.Chmod(s.folder, 0o755)) }()
	s.wantFailure(c, "out: cannot write: permission denied")
}

// The predictions of a stream that never ends are always half written.
func TestASignalDuringAWrite(t *testing.T) {
	for signal, files := range map[syscall.Signal]int{syscall.SIGINT: 3, syscall.SIGTERM: 3, syscall.SIGKILL: 4} {
		s := newScene(t)
		c := s.command("exec kernwright predict m.kw - -o out --threads 1")
		stdin := testkit.Must(c.StdinPipe())
		testkit.Must(0, c.Start())
		for written := false; !written; {
			testkit.Must(io.WriteString(stdin, strings.Repeat(sceneRows, 50000)))
			for _, path := range testkit.Must(filepath.Glob(s.path(".kernwright-*"))) {
				info, err := os.Stat(path)
				written = err == nil && info.Size() > 0
			}
		}
		testkit.Must(0, c.Process.Signal(signal))
		if c.Wait() == nil {
			t.Errorf("after %v, it succeeded", signal)
		}
		s.wantUntouched(files) // nothing can tidy up after SIGKILL
	}
}

func TestAClosedPipe(t *testing.T) {
	s := newScene(t)
	out, err := s.command(`yes 1,2,u | kernwright predict m.kw - --quiet | head -n 2`).CombinedOutput()
	if string(out) != "u\nu\n" || err != nil {
		t.Errorf("got %q, %v", out, err)
	}
	s.wantUntouched(3)
}
