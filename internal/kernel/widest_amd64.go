//go:build !purego

package kernel

import "golang.org/x/sys/cpu"

func widest() *loops {
	if !cpu.X86.HasAVX2 || !cpu.X86.HasFMA {
		return nil
	}
	avx2 := &loops{
		name: "AVX2", lanes: 4, height: 4,
		dots:       byType[productLoop]{dotsAVX2F64, dotsAVX2F32},
		mul:        byType[productLoop]{mulAVX2F64, mulAVX2F32},
		squares:    byType[squaresLoop]{squaresAVX2F64, squaresAVX2F32},
		residuals:  byType[residualsLoop]{residualsAVX2F64, residualsAVX2F32},
		outer:      outerAVX2,
		fibres:     fibresAVX2,
		neighbours: neighboursAVX2,
		listed:     listed{sampledAVX2, exchangeAVX2, transformAVX2, burstsAVX2},
	}
	if !cpu.X86.HasAVX512F || !cpu.X86.HasAVX512DQ || !cpu.X86.HasAVX512VL || !cpu.X86.HasBMI2 {
		return avx2
	}
	return &loops{
		name: "AVX-512", lanes: 8, height: 8, narrow: avx2,
		dots:       byType[productLoop]{dotsAVX512F64, dotsAVX512F32},
		mul:        byType[productLoop]{mulAVX512F64, mulAVX512F32},
		squares:    byType[squaresLoop]{squaresAVX512F64, squaresAVX512F32},
		residuals:  byType[residualsLoop]{residualsAVX512F64, residualsAVX512F32},
		outer:      outerAVX512,
		fibres:     fibresAVX512,
		neighbours: neighboursAVX512,
		listed:     avx2.listed,
	}
}
