package fit

// A table holds outputs in a few arrays, since a thousand classes have half a million.
// It keeps what a model, a warm start and LIBSVM's lines need.
type table struct {
	records []record
	biases  []float64
	// Output o has the support vectors from start[o] up to start[o+1].
	start   []int
	rows    []int32
	weights []float64
}

// A record has the fields of an [Output] of the same names.
type record struct {
	objective, nu, cost float64
	steps               int
	bounded             int32
	trivial             bool
}

// newTable returns an empty table with room for so many outputs.
func newTable(outputs int) *table {
	return &table{
		records: make([]record, 0, outputs),
		biases:  make([]float64, 0, outputs),
		start:   make([]int, 1, outputs+1),
	}
}

func (t *table) len() int { return len(t.records) }

// at returns an output, whose lists must not be changed.
func (t *table) at(o int) Output {
	r := &t.records[o]
	from, to := t.start[o], t.start[o+1]
	return Output{
		Trivial:   r.trivial,
		Steps:     r.steps,
		Atoms:     to - from,
		Bounded:   int(r.bounded),
		Objective: r.objective,
		Bias:      t.biases[o],
		Nu:        r.nu,
		Cost:      r.cost,
		rows:      t.rows[from:to:to],
		weights:   t.weights[from:to:to],
	}
}

// add appends a copy of an output.
func (t *table) add(o *Output) {
	t.records = append(t.records, record{
		objective: o.Objective,
		nu:        o.Nu,
		cost:      o.Cost,
		steps:     o.Steps,
		bounded:   int32(o.Bounded),
		trivial:   o.Trivial,
	})
	t.biases = append(t.biases, o.Bias)
	t.rows = append(t.rows, o.rows...)
	t.weights = append(t.weights, o.weights...)
	t.start = append(t.start, len(t.rows))
}

// addBatch appends the outputs of a batch, after which the given share of the work is done. If the
// arrays must grow, it guesses from that share what the other batches will need, so that they seldom move.
func (t *table) addBatch(outputs []Output, done float64) {
	const margin = 1.25 // memory that is never written costs nothing
	needed := len(t.rows)
	for i := range outputs {
		needed += len(outputs[i].rows)
	}
	if needed > cap(t.rows) {
		t.reserve(needed + int(margin*float64(needed)*(1-done)/done))
	}
	for i := range outputs {
		t.add(&outputs[i])
	}
}

// reserve makes room for so many support vectors in all. Unlike slices.Grow, it does not write to the room.
func (t *table) reserve(n int) {
	t.rows = append(make([]int32, 0, n), t.rows...)
	t.weights = append(make([]float64, 0, n), t.weights...)
}

// with returns a table in which the outputs of some duals, given in order, take the place of t's.
func (t *table) with(revised []*dualState) *table {
	next := newTable(t.len())
	next.reserve(len(t.rows))
	for o := range t.len() {
		output := t.at(o)
		if len(revised) > 0 && revised[0].pair.output == o {
			output = revised[0].output
			revised = revised[1:]
		}
		next.add(&output)
	}
	return next
}
