package encode

import (
	"math"
	"slices"
)

// scaleLists gives the elements of each list one spread, so that distances between
// the lists keep their proportions. The summaries are those of the elements.
func (m method) scaleLists(columns []*columnRule, summaries map[*columnRule]summary) {
	lists := map[string][]*columnRule{}
	for _, rule := range columns {
		if rule.List != "" && rule.Role == numberRole {
			lists[rule.List] = append(lists[rule.List], rule)
		}
	}
	for _, elements := range lists {
		// The block has its elements' whole range, and their mean variance.
		block := summary{weight: float64(len(elements)), low: math.Inf(1), high: math.Inf(-1)}
		for _, rule := range elements {
			s := summaries[rule]
			block.low = min(block.low, s.low)
			block.high = max(block.high, s.high)
			block.squares += s.variance()
		}
		for _, rule := range elements {
			scaler := m.scaler(block)
			if m.scale == Standard {
				scaler.Center = rule.Fill
			}
			if scaler.Spread > 0 { // or else every element is constant
				rule.Scaler = scaler.limitedTo(summaries[rule])
			}
		}
		// A list is missing as a whole, so one indicator serves.
		isMarked := func(rule *columnRule) bool { return rule.Gap != 0 }
		for _, rule := range elements[slices.IndexFunc(elements, isMarked)+1:] {
			rule.Gap = 0
		}
	}
}
