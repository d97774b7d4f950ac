package encode

// FormatVersion returns the earliest version of the model file whose readers
// encode every row as e does. Those readers pass over the keys that they do not know.
func (e *Encoding) FormatVersion() int { return 1 }
