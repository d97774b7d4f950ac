package main

import (
	"bytes"
	"fmt"
	"go/format"
	"os"
)

// A set is all routines at one precision.
type set struct {
	precision
	routines []*routine
}

// writeTable declares the routines, and a function for each set that puts them in
// a simd.Ops. That starts from the Go twin, which supplies whatever has no assembly.
func writeTable(path string, sets []set) error {
	text := bytes.NewBufferString(header + "package simd\n")
	for _, s := range sets {
		fmt.Fprintf(text, "\nfunc ops%s() *Ops[%s] {\no := twin[%[2]s]()\no.group = %d\n", s.suffix(), s.number(),
			group)
		for _, r := range s.routines {
			fmt.Fprintf(text, "o.%s = %s\n", r.field, r.name)
		}
		text.WriteString("return o\n}\n")
		for _, r := range s.routines {
			fmt.Fprintf(text, "\n//go:noescape\nfunc %s%s\n", r.name, r.signature)
		}
	}
	source, err := format.Source(text.Bytes())
	if err != nil {
		return err
	}
	return os.WriteFile(path, source, 0o644)
}
