package distil

import (
	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/model"
)

// OnEncodedRows returns the model of these parts that takes rows which their
// encoding has already made. It gives no probabilities.
func OnEncodedRows(parts model.Parts) (*model.Model, error) {
	plain, err := data.NewArrayEncoding(data.ArrayLayout{Width: parts.Encoding.Features()})
	if err != nil {
		return nil, err
	}
	parts.Encoding, parts.Calibration = plain, nil
	return model.New(parts)
}
