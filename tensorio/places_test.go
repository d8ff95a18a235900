package tensorio_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tenmix/tenmix/internal/message"
	"github.com/tenmix/tenmix/tensorio"
)

func TestReadPlaces(t *testing.T) {
	const both = "map[007:{1.5 -2} São:{-3 200}]"
	for text, want := range map[string]string{
		"code,lat,lon / 007,1.5,-2 / São,-3,200":                            both,
		"007,1.5,-2 / Sa\u0303o,-3,200 / 007,1.5,-2":                        both,
		"\ufeffOrt;Breite;Länge / 007;1,5;-2 / São;-3;200":                  both,
		"id\tname\tLongitude\tLatitude / 007\ta\t-2\t1.5 / São\tb\t200\t-3": both,
		`"",code,lat_deg,lon_deg / 1,007,1.5,-2 / 2,São,-3,200 / 3,x,NA,`:   both,
		"a,lat,lon / x,1,2 / y,40N,2":                                       `p.csv:3: the latitude "40N" is not a number`,
		"a,lat,lon / x,1,2 / y,1,":                                          `p.csv:3: the longitude "" is not a number`,
		"x,-122,47":                                                         "p.csv:1: latitude -122, longitude 47 is not on the globe",
		"x,1,2 / x,1,3":                                                     `p.csv:2: "x" is listed again`,
		"x,1,2 / S\xe3o,1,3":                                                `p.csv:2: "S\xe3o" is not UTF-8`,
		"lat,lon / 1,2":                                                     "p.csv: coordinates need three columns",
		"a,lat,lon / x,NA,NA":                                               "p.csv: no row has coordinates",
	} {
		places, err := tensorio.ReadPlaces(t.Context(), "p.csv", strings.NewReader(lines(text)))
		got := fmt.Sprint(places)
		if err != nil {
			got = message.Of(err).Spell(message.AsFlag)
		}
		if !strings.HasPrefix(got, want) {
			t.Errorf("%q gives %s, want %s", text, got, want)
		}
	}
}
