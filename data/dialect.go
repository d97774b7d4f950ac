package data

import (
	"bytes"
	"encoding/csv"
	"io"
	"regexp"
	"slices"
	"strings"
)

// A dialect is the way in which a table was saved.
type dialect struct {
	delimiter    rune
	decimalComma bool
}

// sampleRecords is the number of records from which a table's layout is guessed.
const sampleRecords = 200

// records returns a function that reads the next record that is not blank.
func (t dialect) records(r io.Reader) func() (fields []string, line int, err error) {
	reader := csv.NewReader(r)
	reader.Comma, reader.FieldsPerRecord, reader.ReuseRecord = t.delimiter, -1, true
	reader.TrimLeadingSpace = t.delimiter != '\t' // trimming would swallow empty cells
	return func() ([]string, int, error) {
		for {
			fields, err := reader.Read()
			if err != nil {
				return nil, 0, err
			}
			if t.delimiter == ' ' && blank(fields[len(fields)-1]) {
				fields = fields[:len(fields)-1]
			}
			if filled(fields) > 0 {
				line, _ := reader.FieldPos(0)
				return fields, line, nil
			}
		}
	}
}

func blank(field string) bool { return strings.TrimSpace(field) == "" }

// filled returns the number of fields up to the last that is not blank.
func filled(fields []string) int {
	n := len(fields)
	for n > 0 && blank(fields[n-1]) {
		n--
	}
	return n
}

// sample returns the first records, up to any that cannot be read.
func (t dialect) sample(in input) [][]string {
	var records [][]string
	next := t.records(bytes.NewReader(in.head))
	for len(records) < sampleRecords {
		fields, _, err := next()
		if err != nil {
			if !in.whole && len(records) > 1 {
				records = records[:len(records)-1] // the head ends within it
			}
			break
		}
		records = append(records, slices.Clone(fields))
	}
	return records
}

// guessDialect returns a table's dialect and its first records.
func guessDialect(in input) (dialect, [][]string) {
	// The delimiter is the one that splits the most records. Commas and spaces
	// come late, since they also occur inside cells.
	var best dialect
	var records [][]string
	most := -1
	for _, delimiter := range "\t;,| " {
		t := dialect{delimiter: delimiter}
		sample, split := t.sample(in), 0
		for _, fields := range sample {
			if len(fields) > 1 {
				split++
			}
		}
		// A title above a table with another delimiter has spaces too.
		spacesInCells := delimiter == ' ' && most > 0 && 2*most >= len(records) && !hasDecimalCommas(sample)
		if split > most && !spacesInCells {
			best, records, most = t, sample, split
		}
	}
	if most == 0 {
		best = dialect{delimiter: ','}
		records = best.sample(in)
	}
	best.decimalComma = hasDecimalCommas(records) || best.delimiter == ';' && !anyCell(records, decimalPoint)
	return best, records
}

var (
	decimalPoint = regexp.MustCompile(`^\s*[-+]?\d*\.\d+([eE][-+]?\d+)?\s*$`)
	// sureDecimalComma leaves out 1,234, whose comma may group thousands.
	sureDecimalComma = regexp.MustCompile(`^\s*[-+]?(\d+,(\d\d?|\d{4,})|(0|\d{4,}),\d+)([eE][-+]?\d+)?\s*$`)
)

func hasDecimalCommas(records [][]string) bool {
	return anyCell(records, sureDecimalComma) && !anyCell(records, decimalPoint)
}

func anyCell(records [][]string, pattern *regexp.Regexp) bool {
	for _, fields := range records {
		for _, field := range fields {
			if strings.ContainsAny(field, ".,") && pattern.MatchString(field) {
				return true
			}
		}
	}
	return false
}

// cell returns what a field means.
func (t dialect) cell(field string) Value {
	v := Text(field)
	if !t.decimalComma {
		return v
	}
	if v.isNumber && strings.Contains(field, ".") {
		// Beside decimal commas, 1.234 may mean a thousand or so.
		return Value{text: strings.TrimSpace(field)}
	}
	if x, ok := parseNumber(strings.Replace(v.text, ",", ".", 1)); ok {
		return Number(x)
	}
	return v
}
