// Package example embeds the data of the demo: three million US flights of the
// first half of 2001, counted by origin, destination and hour of departure.
// README.md in this folder gives their source and terms.
package example

import _ "embed" // for the data

//go:generate go run ./derive

// Flights is a gzipped CSV file with the columns origin, dest, hour and flights.
//
//go:embed flights.csv.gz
var Flights string

// Airports is a CSV file with the columns label, latitude and longitude, and a
// row for each airport in [Flights].
//
//go:embed airports.csv
var Airports string
