package cell

import "testing"

func TestAVersion1NameKeepsItsApostropheAndStillMatches(t *testing.T) {
	if position, found := NewLooseIndex([]string{"a", "'=1+1"}).Find(Text("=1+1")); !found || position != 1 {
		t.Errorf("got %d, %v", position, found)
	}
}
