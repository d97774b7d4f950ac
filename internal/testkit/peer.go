package testkit

import (
	"bytes"
	"os/exec"
	"testing"
)

// RunPeer runs a [Peer] in a folder, and returns its standard output.
func RunPeer(t testing.TB, folder, program string, args ...string) []byte {
	t.Helper()
	var stderr bytes.Buffer
	command := exec.CommandContext(t.Context(), Peer(t, program), args...)
	command.Dir, command.Stderr = folder, &stderr
	output, err := command.Output()
	if err != nil {
		t.Fatalf("%s %q: %v\n%s", program, args, err, &stderr)
	}
	return output
}
