//go:build !purego

package kernel

// Every arm64 processor has NEON. Its registers hold two float64s, and the
// sparse loops use them in pairs, so that a row of FibreCols is whole vectors.
func widest() *loops {
	return &loops{
		name: "NEON", lanes: 4, height: 6,
		dots:       byType[productLoop]{dotsNEONF64, dotsNEONF32},
		mul:        byType[productLoop]{mulNEONF64, mulNEONF32},
		squares:    byType[squaresLoop]{squaresNEONF64, squaresNEONF32},
		residuals:  byType[residualsLoop]{residualsNEONF64, residualsNEONF32},
		outer:      outerNEON,
		fibres:     fibresNEON,
		neighbours: neighboursNEON,
		listed:     listed{sampledNEON, exchangeNEON, transformNEON, burstsNEON},
	}
}
