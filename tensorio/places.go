package tensorio

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/tenmix/tenmix/internal/delimited"
	"github.com/tenmix/tenmix/internal/number"
	"github.com/tenmix/tenmix/internal/table"
)

// ReadPlaces reads delimited text with the columns label, latitude and
// longitude: in that order, unless a header names the last two. A row with no
// coordinates is passed over. With a nil stream, name is the path of a file.
func ReadPlaces(ctx context.Context, name string, stream io.Reader) (map[string]Place, error) {
	r, src := &reader{job: new(job)}, source{name: name, stream: stream}
	r.meter.start(ctx, []source{src}, nil)
	places, err := r.readPlaces(ctx, src)
	if err != nil {
		return nil, locate(name, err)
	}
	return places, nil
}

func (r *reader) readPlaces(ctx context.Context, src source) (map[string]Place, error) {
	in, err := r.open(src)
	if err != nil {
		return nil, err
	}
	defer in.close()
	if !in.isText() {
		return nil, errors.New("coordinates must be text; save them as CSV")
	}
	text, err := r.openText(in, delimited.Dialect{})
	if err != nil {
		return nil, err
	}
	g, err := r.findGrid(text, func(top []string, _ *grid) Header { return headerIf(!slices.ContainsFunc(top[1:], number.Is)) })
	if err != nil {
		return nil, err
	}
	if g.width < 3 {
		return nil, errors.New("coordinates need three columns: label, latitude, longitude")
	}
	list := newPlaceList(g)
	if err := text.Each(ctx, list.add, nil); err != nil {
		return nil, err
	}
	if len(list.places) == 0 {
		return nil, errors.New("no row has coordinates")
	}
	return list.places, nil
}

// A placeList collects the rows of a table of places.
type placeList struct {
	label, latitude, longitude int // columns
	firstLine                  int
	places                     map[string]Place
}

func newPlaceList(g *grid) *placeList {
	list := &placeList{label: 0, latitude: 1, longitude: 2, firstLine: g.sample[0].Line, places: map[string]Place{}}
	column := func(names ...string) int {
		return slices.IndexFunc(g.names(), func(name string) bool {
			word, _, _ := strings.Cut(strings.NewReplacer("_", " ", ".", " ").Replace(strings.ToLower(name)), " ")
			return slices.Contains(names, strings.TrimPrefix(word, "node"))
		})
	}
	latitude, longitude := column("lat", "latitude", "y"), column("lon", "long", "lng", "longitude", "x")
	if latitude >= 0 && longitude >= 0 {
		list.latitude, list.longitude = latitude, longitude
		if list.label = column("label"); list.label < 0 {
			// R and pandas put row numbers first, in a column without a name.
			list.label = slices.IndexFunc(g.header, func(name string) bool {
				return name != "" && name != g.header[latitude] && name != g.header[longitude]
			})
			list.label = max(list.label, 0)
		}
	}
	return list
}

func (list *placeList) add(row *table.Row) error {
	latitude, longitude := row.Field(list.latitude), row.Field(list.longitude)
	if row.Line < list.firstLine || number.IsMissing(latitude) && number.IsMissing(longitude) && len(row.Fields) > 1 {
		return nil
	}
	var place Place
	var err error
	if place.Latitude, err = degrees(row, "latitude", latitude); err != nil {
		return err
	}
	if place.Longitude, err = degrees(row, "longitude", longitude); err != nil {
		return err
	}
	label := strings.Clone(norm.NFC.String(row.Field(list.label)))
	switch earlier, repeated := list.places[label]; {
	case !utf8.ValidString(label):
		return row.Errorf("%.40q is not UTF-8 text; save the file as CSV UTF-8", label)
	case !place.Valid():
		return row.Errorf("latitude %s, longitude %s is not on the globe; give degrees, the latitude first", latitude, longitude)
	case repeated && earlier != place:
		return row.Errorf("%q is listed again, at another place", label)
	}
	list.places[label] = place
	return nil
}

// degrees reads a coordinate. None reaches a thousand, so a comma is a decimal one.
func degrees(row *table.Row, name, field string) (float64, error) {
	v, ok := number.Plain.Parse(strings.Replace(field, ",", ".", 1))
	if !ok {
		return 0, row.Errorf("the %s %q is not a number; give decimal degrees, such as -73.87", name, field)
	}
	return v, nil
}
