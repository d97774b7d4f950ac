package pairs

// A function has the fields of model.Output, which is above this package: a bias,
// and weights on atoms in rising order.
type function = struct {
	Bias    float64
	Atoms   []int32
	Weights []float64
	Sines   []float64
}

// Differences turns a score for each class into a decision function for each pair.
func Differences[F ~function](scores []F) []F {
	differences := make([]F, 0, Count(len(scores)))
	for first, second := range All(len(scores)) {
		difference := subtract(function(scores[first]), function(scores[second]))
		differences = append(differences, F(difference))
	}
	return differences
}

// subtract returns f - g, on the atoms that either has.
func subtract(f, g function) function {
	difference := function{Bias: f.Bias - g.Bias}
	hasSines := len(f.Sines) > 0 || len(g.Sines) > 0
	for len(f.Atoms) > 0 || len(g.Atoms) > 0 {
		atom := firstAtom(f, g)
		fWeight, fSine := take(&f, atom)
		gWeight, gSine := take(&g, atom)
		difference.Atoms = append(difference.Atoms, atom)
		difference.Weights = append(difference.Weights, fWeight-gWeight)
		if hasSines {
			difference.Sines = append(difference.Sines, fSine-gSine)
		}
	}
	return difference
}

// firstAtom returns the lowest atom of two functions that are not both empty.
func firstAtom(f, g function) int32 {
	switch {
	case len(f.Atoms) == 0:
		return g.Atoms[0]
	case len(g.Atoms) == 0:
		return f.Atoms[0]
	default:
		return min(f.Atoms[0], g.Atoms[0])
	}
}

// take removes an atom from the front of f, and returns its weights. They are 0 if it is not there.
func take(f *function, atom int32) (weight, sine float64) {
	if len(f.Atoms) == 0 || f.Atoms[0] != atom {
		return 0, 0
	}
	weight = f.Weights[0]
	f.Atoms = f.Atoms[1:]
	f.Weights = f.Weights[1:]
	if len(f.Sines) > 0 {
		sine = f.Sines[0]
		f.Sines = f.Sines[1:]
	}
	return weight, sine
}
