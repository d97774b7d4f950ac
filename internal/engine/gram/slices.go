package gram

// chunks cut the numbers up to total into ranges of one size, of which the last may be short.
type chunks struct{ total, size int }

func (c chunks) count() int { return (c.total + c.size - 1) / c.size }

func (c chunks) bounds(chunk int) (from, to int) {
	return chunk * c.size, min((chunk+1)*c.size, c.total)
}

// zeros returns n vectors of one length.
func zeros(n, length int) [][]float64 {
	vectors := make([][]float64, n)
	for i := range vectors {
		vectors[i] = make([]float64, length)
	}
	return vectors
}
