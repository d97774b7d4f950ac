//go:build unix

package quadrature_test

import (
	"fmt"
	"os"
	"testing"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/testkit"
	"github.com/kernwright/kernwright/model"
	"github.com/kernwright/kernwright/quadrature"
	"github.com/kernwright/kernwright/svm"
)

func TestASavedModelIsAsPrivateAsItsRows(t *testing.T) {
	t.Chdir(t.TempDir())
	read := func(path string, mode os.FileMode) *data.Dataset {
		rng := testkit.Rand(1)
		text := []byte("x,y\n")
		for i := range 200 {
			text = fmt.Appendf(text, "%v,%c\n", float64(i%2)+rng.NormFloat64(), 'a'+i%2)
		}
		testkit.Must(0, os.WriteFile(path, text, mode))
		return testkit.Must(data.ReadFile(path, data.ReadOptions{}))
	}
	wantPrivate := func(path string, m *model.Model, err error) {
		testkit.Must(0, testkit.Must(m, err).Save(t.Context(), path))
		if mode := testkit.Must(os.Stat(path)).Mode(); mode != 0o600 {
			t.Errorf("%s has the mode %v", path, mode)
		}
	}
	private, public := read("private.csv", 0o600), read("public.csv", 0o644)
	few := quadrature.Settings{Atoms: 3}

	m, _, err := svm.Train(t.Context(), private, svm.Settings{})
	wantPrivate("trained", m, err)
	m, err = model.LoadFile("trained")
	wantPrivate("loaded", m, err)
	m, _, err = quadrature.Compress(t.Context(), m, public, few)
	wantPrivate("compressed", m, err)
	m, _, err = quadrature.Grow(t.Context(), private, few)
	wantPrivate("grown", m, err)
	m, _, err = svm.Train(t.Context(), public, svm.Settings{})
	m, _, err = quadrature.Compress(t.Context(), testkit.Must(m, err), private, few)
	wantPrivate("fitted", m, err)
}
