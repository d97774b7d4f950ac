package libsvmcli

// The lags of glibc's generator.
const shortLag, longLag = 3, 31

// A generator gives what glibc's rand gives when it has not been seeded: each
// number is the sum of those shortLag and longLag places back, less its lowest bit.
type generator struct {
	recent [longLag]uint32 // a ring
	oldest int
}

func newGenerator() *generator {
	// As srand(1) does, fill the ring from Park and Miller's generator, and turn it ten times.
	const multiplier, modulus = 16807, 1<<31 - 1
	g := &generator{recent: [longLag]uint32{1}, oldest: shortLag}
	for i := 1; i < longLag; i++ {
		g.recent[i] = uint32(uint64(g.recent[i-1]) * multiplier % modulus)
	}
	for range 10 * longLag {
		g.next()
	}
	return g
}

func (g *generator) next() int {
	sum := g.recent[g.oldest] + g.recent[(g.oldest+longLag-shortLag)%longLag]
	g.recent[g.oldest] = sum
	g.oldest = (g.oldest + 1) % longLag
	return int(sum >> 1)
}
