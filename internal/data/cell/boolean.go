package cell

import (
	"slices"
	"strings"
)

// booleanWords lists pairs of words for false and true.
var booleanWords = [...][2]string{{"false", "true"}, {"no", "yes"}, {"n", "y"}, {"f", "t"}}

// booleanPair returns the index of the pair that has v's word, or -1.
func booleanPair(v Value) int {
	for i, pair := range booleanWords {
		if strings.EqualFold(v.text, pair[0]) || strings.EqualFold(v.text, pair[1]) {
			return i
		}
	}
	return -1
}

// Boolean returns 0 or 1 for a word for false or true, in any letter case, and for those numbers.
func (v Value) Boolean() (x float64, ok bool) {
	pair := booleanPair(v)
	switch {
	case pair < 0:
		return v.number, v.isNumber && (v.number == 0 || v.number == 1)
	case strings.EqualFold(v.text, booleanWords[pair][1]):
		return 1, true
	default:
		return 0, true
	}
}

// AreBooleans reports whether some values are all words of one pair, such as yes and no.
func AreBooleans(values []Value) bool {
	pair := booleanPair(values[0])
	return pair >= 0 && !slices.ContainsFunc(values, func(v Value) bool { return booleanPair(v) != pair })
}

// BooleanSpellings maps the texts that stand for a boolean to 0 or 1.
func BooleanSpellings() map[string]int {
	spellings := map[string]int{"0": 0, "0.0": 0, "1": 1, "1.0": 1}
	for _, pair := range booleanWords {
		for bit, word := range pair {
			for _, spelling := range letterCases(word) {
				spellings[spelling] = bit
			}
		}
	}
	return spellings
}

// letterCases returns an ASCII word in every mixture of small and capital letters.
func letterCases(word string) []string {
	if word == "" {
		return []string{""}
	}
	var cases []string
	for _, rest := range letterCases(word[1:]) {
		cases = append(cases, word[:1]+rest, strings.ToUpper(word[:1])+rest)
	}
	return cases
}
