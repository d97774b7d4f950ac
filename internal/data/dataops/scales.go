package dataops

import (
	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/data/encode"
)

// Scales reports whether e scales its features at all.
func Scales(e *data.Encoding) bool { return (*encode.Encoding)(e).Scales() }
