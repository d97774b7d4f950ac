package fit

import (
	"github.com/kernwright/kernwright/internal/engine/gram"
	"github.com/kernwright/kernwright/internal/engine/smo"
)

// UseFloat64 lets no cheaper arithmetic steer the solver. Call it before any trial.
func (s *Session) UseFloat64() { s.source = float64Source{s.source} }

type float64Source struct{ gram.Source }

func (s float64Source) Open(groups ...int) (k smo.Kernel, release func()) {
	k, release = s.Source.Open(groups...)
	k.Single = nil
	return k, release
}

func (float64Source) HasSingle() bool { return false }
