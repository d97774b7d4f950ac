package model

// Compactly returns m, which will be saved as a large model is.
func (m *Model) Compactly() *Model {
	changed := *m
	changed.storage = alwaysCompact
	return &changed
}
