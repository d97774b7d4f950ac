package encode

import "slices"

// FeatureScalers returns the scaler that gave each feature, which is the
// identity for such as a category's. It returns nil if no feature is scaled.
func (e *Encoding) FeatureScalers() []Scaler {
	if !e.Scales() {
		return nil
	}
	scalers := slices.Repeat([]Scaler{identity}, e.features)
	if a := e.rules.Array; a != nil {
		for feature := range scalers {
			scalers[feature], _ = a.scaler(feature)
		}
	}
	for _, rule := range e.inputs {
		if rule.Role.isScalar() {
			scalers[rule.firstFeature] = rule.Scaler
		}
	}
	return scalers
}
