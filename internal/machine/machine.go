// Package machine says what the computer has.
package machine

import (
	"math"
	"sync"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

// Memory returns the smaller of the machine's memory and its control group's
// limit, in bytes. Where neither can be read, it guesses.
var Memory = sync.OnceValue(func() int64 {
	least := uint64(math.MaxInt64)
	for _, source := range []memlimit.Provider{memlimit.FromSystem, memlimit.FromCgroup} {
		if limit, err := source(); err == nil {
			least = min(least, limit)
		}
	}
	if least == math.MaxInt64 {
		return 4 << 30
	}
	return int64(least)
})
