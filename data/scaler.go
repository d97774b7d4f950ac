package data

import "errors"

// FitScaler returns the scaler that a column of these values gets.
func FitScaler(values []float64, scale Scale) (Scaler, error) {
	var all summary
	for _, v := range values {
		all.add(v, 1)
	}
	s := all.scaler(scale)
	if !s.valid() {
		return s, errors.New("its numbers are too large to scale")
	}
	return s, nil
}
