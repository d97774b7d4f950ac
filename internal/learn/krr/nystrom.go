package krr

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/kernwright/kernwright/internal/engine/gram"
	"github.com/kernwright/kernwright/internal/engine/linalg"
	"github.com/kernwright/kernwright/internal/engine/rows"
	"github.com/kernwright/kernwright/internal/seq"
)

// A Nystrom is a system restricted to functions of m of its rows, the atoms. With B
// the kernel between all rows and the atoms, and K_m that among the atoms, it solves
//
//	(B' weights B + ridge K_m) c = B' weights y.
type Nystrom struct {
	// Atoms are the chosen rows.
	Atoms *rows.Matrix

	host    gram.Host
	system  System
	points  gram.Points   // the chosen rows as the kernel's first argument
	between gram.Operator // B
	moments gram.Symmetric
}

// MostAtoms returns the number of atoms whose two matrices fit in so many bytes.
func MostAtoms(memory int64) int {
	const bytesAnEntry = 9 // two triangles of float64, and their padding
	return int(math.Sqrt(float64(memory) / bytesAnEntry))
}

// NewNystrom picks so many atoms at random, and takes one pass over the rows.
func NewNystrom(ctx context.Context, host gram.Host, system System, atoms int, seed uint64) (*Nystrom, error) {
	system = system.withLeastWeight()
	n := system.len()
	chosen := rand.New(rand.NewPCG(seed, 0)).Perm(n)[:min(atoms, n)]
	slices.Sort(chosen)
	y := &Nystrom{
		Atoms:  system.atoms().Select(chosen),
		host:   host,
		system: system,
		points: gram.Points{X: system.X.Select(chosen)},
	}
	y.between = host.Operator(gram.Map{Kernel: system.Kernel}, gram.Points{X: y.Atoms})

	outputs := len(system.Targets)
	byRow := make([]float64, n*outputs)
	for o, target := range system.Targets {
		for i, v := range target {
			byRow[i*outputs+o] = v
		}
	}
	sample := gram.Sample{X: system.X, Rows: seq.Range(0, n), Targets: byRow, Outputs: outputs, Weights: system.Weights}
	var err error
	y.moments, err = y.between.Moments(ctx, sample)
	return y, err
}

// factorise factors the matrix on the left. Atoms may repeat, or nearly, so each diagonal
// entry is raised by a share that outweighs the rounding of the sums.
func (y *Nystrom) factorise(ctx context.Context, ridge float64) (*linalg.Factor[float64], error) {
	return untilDefinite(doubleRounding*float64(y.points.Len()), func(jitter float64) (*linalg.Factor[float64], error) {
		return y.factoriseWith(ctx, ridge, jitter)
	})
}

func (y *Nystrom) factoriseWith(ctx context.Context, ridge, jitter float64) (*linalg.Factor[float64], error) {
	m := y.points.Len()
	a := linalg.NewSymmetric[float64](m)
	err := y.between.Stream(ctx, y.points, func(from, to int, block []float64) {
		for i := from; i < to; i++ {
			row := block[(i-from)*m:][:m]
			for j := range row {
				row[j] = ridge*row[j] + y.moments.At(min(i, j), max(i, j))
			}
			linalg.SetRow(a, i, row, max(jitter*row[i], math.SmallestNonzeroFloat32))
		}
	})
	if err != nil {
		return nil, err
	}
	return linalg.Factorise(ctx, y.host.ISA, y.host.Pool, a)
}

// Solve returns the atoms' coefficients for each output, at a ridge.
func (y *Nystrom) Solve(ctx context.Context, ridge float64) ([][]float64, error) {
	f, err := y.factorise(ctx, ridge)
	if err != nil {
		return nil, err
	}
	m, _ := y.Atoms.Dims()
	sides := make([][]float64, len(y.system.Targets))
	for o := range sides {
		sides[o] = make([]float64, m)
		for j := range m {
			sides[o][j] = y.moments.At(j, m+o)
		}
	}
	return f.Solve(sides), nil
}

// Predict returns the outputs of some coefficients at the rows x.
func (y *Nystrom) Predict(ctx context.Context, coefficients [][]float64, x *rows.Matrix) ([][]float64, error) {
	return multiply(ctx, y.between, gram.Points{X: x}, coefficients)
}

// nystromPreconditioner inverts B inverse(K_m) B' + ridge / weights, by Woodbury's identity:
//
//	v -> weights (v - B c) / ridge,  where c solves the [Nystrom] system for y = v.
func nystromPreconditioner(ctx context.Context, system System, s Settings) (linalg.Map, error) {
	// Setting up m atoms costs about as much as m^2 / (40 n) iterations.
	const atomsPerRootRow, fewestAtoms = 16, 100
	n := system.len()
	atoms := min(int(atomsPerRootRow*math.Sqrt(float64(n))), max(MostAtoms(s.Memory), fewestAtoms))
	y, err := NewNystrom(ctx, s.Host, system, atoms, s.Seed)
	if err != nil {
		return nil, err
	}
	f, err := y.factorise(ctx, system.Ridge)
	if err != nil {
		return nil, err
	}
	transposed := system.operator(s.Host)
	return func(ctx context.Context, vectors [][]float64) ([][]float64, error) {
		weighted := make([][]float64, len(vectors))
		for v, vector := range vectors {
			weighted[v] = make([]float64, n)
			for i, value := range vector {
				weighted[v][i] = system.weight(i) * value
			}
		}
		sides, err := multiply(ctx, transposed, y.points, weighted)
		if err != nil {
			return nil, err
		}
		fitted, err := y.Predict(ctx, f.Solve(sides), system.X)
		for v, values := range fitted {
			for i, value := range values {
				weighted[v][i] = (weighted[v][i] - system.weight(i)*value) / system.Ridge
			}
		}
		return weighted, err
	}, nil
}
