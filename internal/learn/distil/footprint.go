package distil

import "github.com/kernwright/kernwright/internal/engine/simd"

// A Shape is the size of a problem, from which its memory follows.
type Shape struct {
	Rows, Columns, Outputs int
	// Sparse rows store so many Entries each, on average.
	Sparse  bool
	Entries float64
	// Pool is the number of candidates that there are, and Candidates is Problem.Candidates.
	Pool, Candidates int
}

// RowBytes returns the memory of one row.
func (s Shape) RowBytes() float64 {
	const indexBytes = 4
	if s.Sparse {
		return numberBytes + (numberBytes+indexBytes)*s.Entries
	}
	return numberBytes * float64(s.Columns)
}

const numberBytes = 8

// Footprint returns about the most bytes that a fit of so many atoms takes, beside its rows and targets.
func (s Shape) Footprint(atoms int) float64 {
	const (
		poolCopies = 4  // as given, rotated, sharpened and packed
		axesCopies = 4  // of the rows from which the axes are found
		history    = 72 // copies of the moving atoms, most of them L-BFGS's
	)
	candidates := min(PoolSize(atoms, s.Candidates), s.Pool)
	atoms = min(atoms, candidates)
	lasting := poolCopies * float64(s.Pool) * s.RowBytes()
	selecting := s.MomentsBytes(candidates) + numberBytes*float64(atoms*(candidates+s.Outputs))
	solving := 2 * s.MomentsBytes(atoms) // on the training and the held-out rows
	if s.Sparse {
		return lasting + max(selecting, solving)
	}
	axes := min(s.Columns, mostAxes+1)
	lasting += numberBytes * float64(s.Rows*axes)
	rotating := axesCopies * float64(min(s.Rows, axesRows)) * s.RowBytes()
	moving := solving + history*numberBytes*float64(atoms*(axes+s.Outputs))
	return lasting + max(rotating, selecting, moving)
}

// MomentsBytes returns the memory of a pass over the rows for least squares on so many units:
// a triangle of sums, the covariance, and the rows of a round with their values.
func (s Shape) MomentsBytes(units int) float64 {
	const roundRows = 2048
	variables := float64(units + s.Outputs + 1)
	round := float64(min(s.Rows, roundRows))
	return numberBytes*variables*(1.5*variables+round) + round*s.RowBytes()
}

// LayerBytes returns what a layer over the rows adds to the footprint of a fit to its points,
// if the map that it starts from has so many columns.
func (s Shape) LayerBytes(start int) float64 {
	const (
		startCopies = 3 // of the map, and of the points from which its axes are found
		mapCopies   = 6 // the first, the moving and the best one, a gradient, a momentum and the model's
	)
	starting := startCopies * (s.Columns + min(s.Rows, axesRows)) * simd.Pad(start)
	moving := mapCopies*s.Columns*simd.Pad(LayerCoordinates) + s.Rows*LayerCoordinates
	return numberBytes * float64(starting+moving)
}
