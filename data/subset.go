package data

import "slices"

// Select returns the given rows, which must rise. Messages still name the
// places that they had in d.
func (d *Dataset) Select(rows []int) (*Dataset, error) {
	if d == nil || len(rows) == 0 {
		return nil, errNoRows
	}
	for i, row := range rows {
		if row < 0 || row >= d.rows || i > 0 && row <= rows[i-1] {
			return nil, d.errorf("cannot select row %d: the indices must rise, from 0 to %d", row, d.rows-1)
		}
	}
	return d.pick(rows), nil
}

// Refit returns an encoding with e's columns, types and categories, whose scaling
// and fill values come from d alone. That is what a fold of a cross-validation
// needs. d must be a selection of the rows that e was fitted to.
func (e *Encoding) Refit(d *Dataset) (*Encoding, error) {
	if d == nil || d.rows == 0 {
		return nil, errNoRows
	}
	r := e.rules
	if (r.Array == nil) != (d.array == nil) || len(r.Columns) != len(d.columns) {
		return nil, d.errorf("these are not the columns that the encoding was fitted to")
	}
	if r.Array != nil {
		array, fitted := *r.Array, fitArray(d, r.Scale)
		array.Index, array.Scalers = fitted.Index, fitted.Scalers
		r.Array = &array
	}
	r.Columns = slices.Clone(r.Columns)
	for j, old := range r.Columns {
		rule := *old
		if r.Columns[j] = &rule; rule.Role == numberRole || rule.Role == booleanRole || rule.Role == dateRole {
			if err := rule.fitScaler(d, d.columns[j], r.Scale); err != nil {
				return nil, err
			}
		}
	}
	refitted, err := newEncoding(r)
	if err != nil {
		return nil, d.errorf("%w", err)
	}
	return refitted, nil
}
