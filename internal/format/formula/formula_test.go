package formula

import "testing"

func TestOnlyFormulasAreGuarded(t *testing.T) {
	for _, cell := range []string{
		"=1+1", "=A1", "+1+1", "-2*3", "@SUM(A1)", "+cmd|' /C calc'!A0", "-A1&B1", "\t=1", " =1", "=\n1", "'=1+1",
	} {
		if got := Guard(cell); got != mark+cell || Unguard(got) != cell {
			t.Errorf("%q became %q", cell, got)
		}
	}
	for _, cell := range []string{
		"", "=", "-", "--", "+/-", "+ve", "-ve", "+x", "@home", "-1", "-1e-5", "-1,5", "-5%", "-$5", "+44 20 7946",
		"a=b", "<=50K", "'tis", "'+ve",
	} {
		if got := Guard(cell); got != cell || Unguard(got) != cell {
			t.Errorf("%q became %q", cell, got)
		}
	}
}
