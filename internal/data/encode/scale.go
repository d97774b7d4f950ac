package encode

import (
	"math"

	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/enum"
	"github.com/kernwright/kernwright/internal/number"
)

// A Scale is a way to bring columns to comparable sizes.
type Scale int

// The scales, which package data describes.
const (
	AutoScale Scale = iota
	NoScale
	MinMax
	Standard
)

var scaleNames = enum.Names[Scale]{AutoScale: "auto", NoScale: "none", MinMax: "minmax", Standard: "standard"}

// String returns auto, none, minmax or standard.
func (s Scale) String() string { return scaleNames.Of(s) }

// MarshalText implements encoding.TextMarshaler.
func (s Scale) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (s *Scale) UnmarshalText(text []byte) error { return scaleNames.Read(s, text, "scale") }

// A Scaler maps x to (x - Center) / Spread.
type Scaler struct {
	Center float64 `json:"center"`
	Spread float64 `json:"spread"`
}

var identity = Scaler{Spread: 1}

// Apply scales x.
func (s Scaler) Apply(x float64) float64 { return (x - s.Center) / s.Spread }

// Invert returns the x that Apply maps to z.
func (s Scaler) Invert(z float64) float64 { return z*s.Spread + s.Center }

func (s Scaler) valid() bool { return number.AllFinite(s.Center, s.Spread) && s.Spread > 0 }

// FitScaler returns the scaler that a column of these values gets. AutoScale standardises.
func FitScaler(values []float64, scale Scale) (Scaler, error) {
	var all summary
	for _, v := range values {
		all.add(v, 1)
	}
	s := all.scaler(scale)
	if !s.valid() {
		return s, diag.Errorf("its numbers are too large to scale")
	}
	return s, nil
}

// A summary holds running statistics, by Welford's updates.
type summary struct {
	count     float64
	mean      float64
	squares   float64 // of the deviations from the mean
	low, high float64
}

// add counts x the given number of times.
func (s *summary) add(x, times float64) {
	if times == 0 {
		return
	}
	if s.count == 0 {
		*s = summary{count: times, mean: x, low: x, high: x}
		return
	}
	s.count += times
	deviation := x - s.mean
	s.mean += deviation * times / s.count
	s.squares += deviation * (x - s.mean) * times
	s.low, s.high = min(s.low, x), max(s.high, x)
}

func (s *summary) scaler(scale Scale) Scaler {
	switch {
	case scale == NoScale:
		return identity
	case s.low == s.high:
		return Scaler{Center: s.low, Spread: 1}
	case scale == MinMax: // halving first cannot overflow
		return Scaler{Center: s.low/2 + s.high/2, Spread: s.high/2 - s.low/2}
	default:
		return Scaler{Center: s.mean, Spread: math.Sqrt(s.squares / s.count)}
	}
}
