package kernel

import "testing"

func TestOnlyADotProductWithNoRateOrOffsetNeedsAnOffset(t *testing.T) {
	for spec, want := range map[string]bool{
		"poly":             true,
		"linear,depth=1":   true,
		"linear":           false,
		"poly,offset=0":    false,
		"poly,rate=1":      false,
		"gaussian,depth=1": false,
	} {
		if k := must(t, "%v", must(t, "%s", spec)); k.NeedsOffset() != want {
			t.Errorf("%s: want %v", spec, want)
		}
	}
}

func TestWithOffset(t *testing.T) {
	k, err := must(t, "linear,rate=2").WithOffset(3)
	if err != nil || k.At(5) != 13 || k.String() != "poly,rate=2,degree=1,offset=3" {
		t.Errorf("got %v and the error %v", k, err)
	}
	for _, spec := range []string{"gaussian", "poly,depth=1"} {
		if k, err := must(t, "%s", spec).WithOffset(-1); err == nil {
			t.Errorf("%s became %v", spec, k)
		}
	}
}
