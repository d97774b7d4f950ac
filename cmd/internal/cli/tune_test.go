package cli

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"testing"
	"time"

	"github.com/kernwright/kernwright/internal/testkit"
)

func TestASearchKilledAtRandomResumes(t *testing.T) {
	if testing.Short() {
		t.Skip("it is slow under the race detector")
	}
	folder, rng := t.TempDir(), testkit.Rand(1)
	x := testkit.Matrix(rng, 120, 2, 1)
	var text []byte
	for i, y := range testkit.Wave(rng, x, 0.2) {
		text = fmt.Appendf(text, "%v,%v,%v\n", x.At(i, 0), x.At(i, 1), y)
	}
	testkit.Must(0, os.WriteFile(filepath.Join(folder, "rows"), text, 0o600))
	command := func(flags ...string) *exec.Cmd {
		c := exec.CommandContext(t.Context(), "kernwright", append([]string{"tune", "rows", "--depths", "0,2", "--folds", "3", "--json", "-q"}, flags...)...)
		c.Dir = folder
		return c
	}
	kept := func() int { return len(testkit.Must(filepath.Glob(filepath.Join(folder, "w", "chain-*")))) }
	for range 4 {
		c, goal, ended := command("--work", "w"), kept()+1+rng.IntN(8), make(chan error, 1)
		testkit.Must(0, c.Start())
		go func() { ended <- c.Wait() }()
		for kept() < goal && len(ended) == 0 {
			time.Sleep(time.Millisecond)
		}
		_ = c.Process.Kill() // it may have finished
		<-ended
	}
	var got, want tuneReport
	testkit.Must(0, json.Unmarshal(testkit.Must(command("--work", "w").Output()), &got))
	testkit.Must(0, json.Unmarshal(testkit.Must(command().Output()), &want))
	if got.Reused == 0 || !reflect.DeepEqual(got.Cells, want.Cells) || !reflect.DeepEqual(got.Best, want.Best) {
		t.Errorf("with %d fits reused, the best is %+v, and should be %+v", got.Reused, got.Best, want.Best)
	}
}
