package dataset

// Sealed hides a Dataset's fields, so that the public type can be defined on it.
type Sealed struct{ dataset Dataset }

// Seal returns a sealed copy of d, or nil if d is nil.
func Seal(d *Dataset) *Sealed {
	if d == nil {
		return nil
	}
	return &Sealed{dataset: *d}
}

// Open returns the dataset inside, or nil if s is nil.
func (s *Sealed) Open() *Dataset {
	if s == nil {
		return nil
	}
	return &s.dataset
}
