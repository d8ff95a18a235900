package words

import (
	"fmt"
	"testing"
)

func TestCount(t *testing.T) {
	if got := fmt.Sprint([]string{Count(0, "node"), Count(1, "community"), Count(2, "community")}); got != "[0 nodes 1 community 2 communities]" {
		t.Error(got)
	}
}

func TestLookUp(t *testing.T) {
	for ref, want := range map[string]string{
		"CITY": "1 <nil>", "Anne\u0301e": "3 <nil>", "1": "2 <nil>", "2": "1 <nil>",
		"City": `0 several modes are named "City"; give the number of one, counting from 1`,
		"5":    `0 "5" is not among the modes: city, CITY, 1, année`,
	} {
		if got := fmt.Sprint(LookUp(ref, []string{"city", "CITY", "1", "année"}, "modes")); got != want {
			t.Errorf("%q gives %s, want %s", ref, got, want)
		}
	}
}
