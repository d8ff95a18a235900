package table

import "testing"

func TestShowsDate(t *testing.T) {
	for shown, want := range map[string]bool{
		"03-04-21": true, "2021-03": true, "3/4/21 12:30": true, "04.03.2021": true, "Mar-21": true, "4 March": true, "12:30": true,
		"1,234.50": false, "-$3.50": false, "(1,234,567)": false, "12%": false, "3.5 kg": false, "1.00E+03": false, "": false,
	} {
		if got := showsDate(shown); got != want {
			t.Errorf("showsDate(%q) = %v", shown, got)
		}
	}
}
