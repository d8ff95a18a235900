package label

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestDictionaryAgreesWithAMap(t *testing.T) {
	var (
		d      Dictionary
		labels []string
		wanted []int32
	)
	random, codes := rand.New(rand.NewPCG(1, 1)), make(map[string]int32)
	for range 50_000 {
		text := make([]byte, random.IntN(13))
		for i := range text {
			text[i] = "\x00a"[random.IntN(2)]
		}
		want, known := codes[string(text)]
		if !known {
			want = int32(len(codes))
			codes[string(text)] = want
		}
		labels, wanted = append(labels, string(text), "passed over"), append(wanted, want)
	}
	got := make([]int32, len(wanted))
	d.Code(got, labels, 2)
	for i, code := range got {
		if code != wanted[i] || d.Labels[code] != labels[2*i] {
			t.Fatalf("%q has the code %d, want %d", labels[2*i], code, wanted[i])
		}
	}
}

func TestNumbersHaveTheCodesOfOtherLabels(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		labels := append(rapid.SliceOf(rapid.StringMatching(`[1-3][0-2]?|0|1677721[56]`)).Draw(t, "numbers"),
			rapid.SliceOf(rapid.StringMatching(`[0-2]{0,3}|[0-9x/:]{1,9}`)).Draw(t, "others")...)
		numbers, others := Dictionary{}, Dictionary{worded: true}
		if got, want := numbers.Codes(labels), others.Codes(labels); !slices.Equal(got, want) || !slices.Equal(numbers.Labels, others.Labels) {
			t.Fatalf("codes %v of %q, want %v", got, numbers.Labels, want)
		}
	})
}

func TestSort(t *testing.T) {
	for _, order := range []string{
		"-10|-2|0.5|007|7|1e2",
		"2021-9|2021-10|2022-1",
		"31/12/2020|13/01/2021",
		"12/31/2020|1/13/2021 9:00 AM|1/13/2021 1:00 PM",
		"Nov 2020|February 2021",
		"Jan|Feb|Apr",
		"Q4 2020|Q1 2021",
		"7|10|NA|U9|U10|U10b|u1",
		"a|a 1|a0|a00|a01|a1|a1b|a" + strings.Repeat("9", 254) + "|a1" + strings.Repeat("0", 300) + "|aa",
	} {
		want := strings.Split(order, "|")
		labels := slices.Clone(want)
		slices.Reverse(labels)
		if sorted, places := Sort(labels, ""); !slices.Equal(sorted, want) || int(places[0]) != len(want)-1 {
			t.Errorf("got %q and %v, want %q", sorted, places, want)
		}
	}
}

func TestManyLabelsSortAsFewDo(t *testing.T) {
	for _, pattern := range []string{"%d", "%d.5", "-%d", "id%d", "a long stem that all labels share %d and an end", "%d-th"} {
		want := make([]string, 3000)
		for i := range want {
			want[i] = fmt.Sprintf(pattern, i*i*i)
		}
		if pattern[0] == '-' {
			slices.Reverse(want)
		}
		labels := slices.Clone(want)
		rand.New(rand.NewPCG(1, 1)).Shuffle(len(labels), func(i, j int) { labels[i], labels[j] = labels[j], labels[i] })
		if sorted, places := Sort(labels, ""); !slices.Equal(sorted, want) || sorted[places[7]] != labels[7] {
			t.Errorf("%s: got %q ...", pattern, sorted[:9])
		}
	}
}

func TestBin(t *testing.T) {
	for _, c := range []struct{ label, width, format, want string }{
		{"86399", "86400", "", "0"},
		{"1700000000", "86400", "", "1699920000"},
		{"-1", "10", "", "-10"},
		{"0.7", "0.1", "", "0.7"},
		{"2021-03-04T05:06:07.8Z", "hour", "", "2021-03-04 05:00"},
		{"2020-02-29 23:59:59", "hour", "", "2020-02-29 23:00"},
		{"20210304", "day", "", "2021-03-04"},
		{"4.3.2021", "month", "", "2021-03"},
		{"2021Q3", "month", "", "2021-07"},
		{"13/03/21", "year", "", "2021"},
		{"1614816000", "day", "unix", "2021-03-04"},
		{"44259.5", "hour", "excel", "2021-03-04 12:00"},
		{"2021/063 23:30 -0500", "day", "%Y/%j %H:%M %z", "2021-03-04"},
	} {
		if got, err := Bin([]string{c.label}, c.width, c.format); err != nil || got[0] != c.want {
			t.Errorf("%s by %s is %q, %v; want %s", c.label, c.width, got, err, c.want)
		}
	}
	for _, c := range [][2]string{{"2021-02-30", "day"}, {"2021-02-03 24:00:00", "day"}, {"03/04/2021", "month"}, {"44259", "day"}, {"2021-03", "7"}} {
		if got, err := Bin(c[:1], c[1], ""); err == nil {
			t.Errorf("%s by %s is %q, want an error", c[0], c[1], got)
		}
	}
}
