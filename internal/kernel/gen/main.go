// Gen writes the amd64 assembly of package kernel. Each loop is described
// once, for both vector widths and both float types.
package main

import (
	"github.com/mmcloughlin/avo/build"

	"github.com/tenmix/tenmix/internal/kernel/gen/signature"
)

func main() {
	build.ConstraintExpr("!purego")
	masks := maskTable()
	for _, set := range []isa{
		{name: "AVX512", lanes: 8, registers: 32, height: 8},
		{name: "AVX2", lanes: 4, registers: 16, height: 4, masks: masks},
	} {
		for _, cell := range []signature.Float{signature.F64, signature.F32} {
			dots(set, cell)
			mul(set, cell)
			squares(set, cell)
			residuals(set, cell)
		}
		outer(set)
		fibres(set)
		neighbours(set)
	}
	// Rows of a few communities fill no wider vector, so AVX-512 runs these too.
	sampled()
	exchange()
	transform()
	bursts()
	build.Generate()
}
