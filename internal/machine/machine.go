// Package machine says what the computer has.
package machine

import (
	"math"
	"sync"

	"github.com/KimMachineGun/automemlimit/memlimit"

	"github.com/kernwright/kernwright/diag"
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

// CheckRoom refuses to hold so many rows in so many bytes, if the machine has too little memory to use them.
func CheckRoom(bytes float64, rows int) error {
	const (
		processBytes = 24 << 20
		rowBytes     = 64 // for a row's class, weight, group and the like
		gigabyte     = 1e9
	)
	bytes += rowBytes * float64(rows)
	if bytes < processBytes {
		return nil // asking would take longer than the work
	}
	bytes += processBytes
	if have := float64(Memory()); bytes > have {
		return diag.Errorf("the rows need over %.3g GB, and this machine has %.3g GB", bytes/gigabyte, have/gigabyte)
	}
	return nil
}
