package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/kernwright/kernwright/internal/testkit"
)

// searchJSON is the part of tune's JSON by which two searches are compared.
type searchJSON struct {
	Cells, Best json.RawMessage
	Fits        int
	Reused      int `json:"reused_fits"`
}

// parseSearch finds the JSON in tune's output, which may start with notes.
func parseSearch(output string) (s searchJSON) {
	_, object, _ := strings.Cut(output, "{")
	testkit.Must(0, json.NewDecoder(strings.NewReader("{"+object)).Decode(&s))
	return s
}

func wantSameSearch(t *testing.T, got, want searchJSON) {
	t.Helper()
	if len(want.Cells) == 0 || !bytes.Equal(got.Cells, want.Cells) {
		t.Errorf("the cells are %s, and should be %s", got.Cells, want.Cells)
	}
	if !bytes.Equal(got.Best, want.Best) {
		t.Errorf("the best is %s, and should be %s", got.Best, want.Best)
	}
}

// killWhen starts a command, and kills it as soon as a condition holds, unless it ends first.
func killWhen(command *exec.Cmd, condition func() bool) {
	testkit.Must(0, command.Start())
	ended := make(chan error, 1)
	go func() { ended <- command.Wait() }()
	for !condition() && len(ended) == 0 {
		time.Sleep(time.Millisecond)
	}
	_ = command.Process.Kill() // it may have ended
	<-ended
}

func TestASearchKilledAtRandomResumes(t *testing.T) {
	if testing.Short() {
		t.Skip("it is slow under the race detector")
	}
	t.Chdir(t.TempDir())
	rng := testkit.Rand(1)
	x := testkit.Matrix(rng, 120, 2, 1)
	var table []byte
	for i, y := range testkit.Wave(rng, x, 0.2) {
		table = fmt.Appendf(table, "%v,%v,%v\n", x.At(i, 0), x.At(i, 1), y)
	}
	writeFile("rows", table)
	search := func(more ...string) *exec.Cmd {
		args := strings.Fields("tune rows --depths 0,2 --folds 3 --json -q")
		return exec.CommandContext(t.Context(), "kernwright", append(args, more...)...)
	}
	filesKept := func() int { return len(testkit.Must(filepath.Glob(filepath.Join("w", "chain-*")))) }

	for range 4 {
		goal := filesKept() + 1 + rng.IntN(8)
		killWhen(search("--work", "w"), func() bool { return filesKept() >= goal })
	}
	resumed := parseSearch(string(testkit.Must(search("--work", "w").Output())))
	fresh := parseSearch(string(testkit.Must(search().Output())))
	wantSameSearch(t, resumed, fresh)
	if resumed.Reused == 0 {
		t.Error("no fit was reused")
	}
}
