package tensorio_test

import "testing"

func TestMirroredRowsCountOnceUnlessTheyAreFlows(t *testing.T) {
	const three = "*a[x y z] *b[x y z]: "
	once, summed := options{Direction: "undirected"}, options{Direction: "undirected", Repeats: "sum"}
	mirrored, partly := csv("a,b,v / x,y,2 / y,x,2 / x,z,1 / z,x,1"), csv("a,b,v / x,y,2 / y,x,2 / x,z,1")
	run(t, []example{
		{"all mirrored", mirrored, once, three + "x,y=2 x,z=1 y,x=2 z,x=1"},
		{"all mirrored, and summed", mirrored, summed, three + "x,y=2 x,z=1 y,x=2 z,x=1"},
		{"some listed once", partly, once, three + "x,y=2 x,z=1 y,x=2 z,x=1"},
		{"some listed once, and summed", partly, summed, three + "x,y=4 x,z=1 y,x=4 z,x=1"},
		{"flows", csv("a,b,v / x,y,2 / y,x,2 / x,z,1 / z,x,3"), once, three + "x,y=4 x,z=4 y,x=4 z,x=4"},
		{"counted flows", csv("a,b / x,y / y,x / x,z / x,z / z,x"), once, three + "x,y=2 x,z=3 y,x=2 z,x=3"},
	})
}
