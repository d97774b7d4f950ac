package quadrature_test

import (
	"bytes"
	"testing"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/testkit"
	"github.com/kernwright/kernwright/model"
	"github.com/kernwright/kernwright/quadrature"
	"github.com/kernwright/kernwright/svm"
)

func TestCompressingTwiceSaysWhatIsCertified(t *testing.T) {
	d := sectors(testkit.Rand(1), 100, 1)
	once, _ := compressed(t, trained(t, d, svm.Settings{}), d, quadrature.Settings{Atoms: 3})
	if _, r := compressed(t, once, d, quadrature.Settings{Atoms: 2}); !says(r, "already compressed") || !says(r, "if the full model was trained") {
		t.Errorf("the notes are %q", r.Notes)
	}
	for _, rows := range []*data.Dataset{d, nil} {
		if same, r := compressed(t, once, rows, quadrature.Settings{Atoms: 3}); !bytes.Equal(fileOf(same), fileOf(once)) || says(r, "no certificate") {
			t.Errorf("the certificate went from %q to %q, with %q", once.Parts().Certificate, same.Parts().Certificate, r.Notes)
		}
	}
}

func TestCompressWarnsOfRowsThatGetOneAnswer(t *testing.T) {
	relu, _ := grown(t, sectors(testkit.Rand(2), 60, 2), quadrature.Settings{Atoms: 4, Feature: new(model.ReLU)})
	same := data.FromMatrix(testkit.Must(data.NewDense(20, 2, make([]float64, 40))))
	m, r := compressed(t, relu, same, quadrature.Settings{Atoms: 2})
	if atomsOf(m) != 0 || !says(r, "is a constant") || !says(r, "says nothing of the other classes") {
		t.Errorf("%d atoms, with %q", atomsOf(m), r.Notes)
	}
}
