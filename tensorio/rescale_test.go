package tensorio_test

import (
	"fmt"
	"testing"

	"github.com/tenmix/tenmix/tensor"
	"github.com/tenmix/tenmix/tensorio"
)

func transformOf(column string, t tensor.Transform) []tensorio.ColumnTransform {
	return []tensorio.ColumnTransform{{Column: column, Transform: t}}
}

func TestTransformsOfSingleColumns(t *testing.T) {
	panel, values := csv("a,pop,rate / x,16,-4 / y,1,9"), list("pop rate")
	run(t, []example{
		{"one", panel, options{Values: values, Transforms: transformOf("POP", "sqrt")}, "a[x y] variable[pop rate]: x,pop=4 x,rate=-4 y,pop=1 y,rate=9"},
		{"by number, and the others", panel, options{Values: values, Transforms: transformOf("2", "sqrt"), Transform: "binary"}, "a[x y] variable[pop rate]: x,pop=4 x,rate=-1 y,pop=1 y,rate=1"},
		{"the only one", csv("a,b,v / x,p,4"), options{Transforms: transformOf("v", "sqrt"), Transform: "binary"}, "a[x] b[p]: x,p=2"},
		{"not a value", panel, options{Values: values, Transforms: transformOf("a", "sqrt")}, `error: "a" is not among the value columns: pop, rate`},
		{"log", panel, options{Values: values, Transforms: transformOf("pop", "log")}, "a[x y] variable[pop rate]: x,pop=2.772588722239781 x,rate=-4 y,rate=9"},
		{"log of a loss", panel, options{Values: values, Transform: "log"}, `error: log needs positive values, and the value at a "x", variable "rate" is -4`},
		{"log of absent zeros", files{"t.tns": "1 1 2\n9 9 3\n"}, options{Transform: "log"}, "error: has cells that are 0"},
	})
}

func TestRescalingIsKeptAsData(t *testing.T) {
	opts := options{Values: list("pop rate"), Transforms: transformOf("pop", "sqrt"), Center: "variable", Standardize: "variable"}
	about := check(t, csv("a,pop,rate / x,25,2 / y,1,10 / z,,"), opts, "a[x y z] variable[pop rate]: x,pop=1 x,rate=-1 y,pop=-1 y,rate=1 z,pop=NaN z,rate=NaN")
	if got, want := fmt.Sprint(about.Rescaling), "{ map[pop:sqrt] {variable [3 6]} {variable [2 4]} false}"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
