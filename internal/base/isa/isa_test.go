package isa

import (
	"strings"
	"testing"
)

func TestChoose(t *testing.T) {
	wide, narrow, arm := []Set{{Scalar}, {AVX2}, {AVX512}}, []Set{{Scalar}, {AVX2}}, []Set{{Scalar}, {NEON}}
	for _, c := range []struct {
		sets  []Set
		limit string
		want  Kind
	}{
		{wide, "", AVX512},
		{wide, "avx2", AVX2},
		{wide, " AVX2\n", AVX2},
		{wide, "scalar", Scalar},
		{wide, "neon", Scalar},
		{narrow, "avx512", AVX2},
		{arm, "avx2", NEON},
		{arm, "scalar", Scalar},
	} {
		if got, err := choose(c.sets, c.limit); err != nil || got.kind != c.want {
			t.Errorf("%v capped at %q gives %v, %v; want %v", c.sets, c.limit, got, err, Set{c.want})
		}
	}
}

func TestUnknownLimitIsReportedAndIgnored(t *testing.T) {
	got, err := choose([]Set{{Scalar}, {AVX2}}, "sse")
	if got.kind != AVX2 || err == nil || !strings.Contains(err.Error(), `"sse"`) || !strings.Contains(err.Error(), "avx512") {
		t.Errorf("got %v, %v; want avx2 and an error that lists the sets", got, err)
	}
}

func TestLanes(t *testing.T) {
	for kind, want := range map[Kind][2]int{Scalar: {1, 1}, NEON: {4, 2}, AVX2: {8, 4}, AVX512: {16, 8}} {
		if got := [2]int{Lanes[float32](Set{kind}), Lanes[float64](Set{kind})}; got != want {
			t.Errorf("%v has %v lanes, want %v", Set{kind}, got, want)
		}
	}
}
