package main

import "fmt"

// encode emits an instruction that Go's assembler has no mnemonic for. Each is
// given by its opcode on two float64 lanes. Rm lies at bit 16, Rn at 5 and Rd at 0.
func encode(mnemonic string, opcode uint32, d, n vector, m ...vector) {
	word, operands := opcode|uint32(n)<<5|uint32(d), fmt.Sprintf("V%d, V%d", n, d)
	for _, m := range m {
		word, operands = word|uint32(m)<<16, fmt.Sprintf("V%d, %s", m, operands)
	}
	emit("WORD", fmt.Sprintf("$0x%08x // %s %s", word, mnemonic, operands))
}

// add emits d = a + b.
func add(d, a, b vector) { encode("FADD", 0x4e60d400, d, a, b) }

// subtract emits d = a - b.
func subtract(d, a, b vector) { encode("FSUB", 0x4ee0d400, d, a, b) }

// greater emits d = max(a, b).
func greater(d, a, b vector) { encode("FMAX", 0x4e60f400, d, a, b) }

// addPairs emits d = (a[0] + a[1], b[0] + b[1]).
func addPairs(d, a, b vector) { encode("FADDP", 0x6e60d400, d, a, b) }

// multiply emits d = a * b.
func multiply(d, a, b vector) { encode("FMUL", 0x6e60dc00, d, a, b) }

// divide emits d = a / b.
func divide(d, a, b vector) { encode("FDIV", 0x6e60fc00, d, a, b) }

// root emits d = sqrt(a).
func root(d, a vector) { encode("FSQRT", 0x6ee1f800, d, a) }

// equal sets each lane of d to all ones where a == b, and to 0 elsewhere.
func equal(d, a, b vector) { encode("FCMEQ", 0x4e60e400, d, a, b) }

// widen converts the two float32s in the lower half of v to float64s.
func widen(v vector) { encode("FCVTL", 0x0e617800, v, v) }

// addProduct emits d += a * b.
func addProduct(d, a, b vector) { emit("VFMLA", b, a, d) }

// subtractProduct emits d -= a * b.
func subtractProduct(d, a, b vector) { emit("VFMLS", b, a, d) }

func and(d, a, b vector) { emit("VAND", b.bits(), a.bits(), d.bits()) }

func move(d, a vector) { emit("VMOV", a.bits(), d.bits()) }

// broadcast sets both lanes of d to the float64 that from points at.
func broadcast(d vector, from register) { emit("VLD1R", from.at(0), fmt.Sprintf("[%v]", d)) }

// constant returns a new vector with a float64 argument or literal in both lanes.
func constant(operand string) vector {
	v := newVector()
	emit("FMOVD", operand, v.scalar())
	emit("VDUP", fmt.Sprintf("V%d.D[0]", v), v)
	return v
}
