package main

import "fmt"

// A register is a general register.
type register int

func (r register) String() string { return fmt.Sprintf("R%d", int(r)) }

// at addresses the memory that lies offset bytes past r.
func (r register) at(offset int) string {
	if offset == 0 {
		return fmt.Sprintf("(%v)", r)
	}
	return fmt.Sprintf("%d(%v)", offset, r)
}

// times is the operand r * 2^shift.
func (r register) times(shift int) string { return fmt.Sprintf("%v<<%d", r, shift) }

func (r register) advance(bytes int) { emit("ADD", immediate(bytes), r) }

// A vector is a register of two float64s.
type vector int

func (v vector) String() string { return fmt.Sprintf("V%d.D2", int(v)) }

// bits names v in bitwise instructions.
func (v vector) bits() string { return fmt.Sprintf("V%d.B16", int(v)) }

// scalar names v in moves, whose mnemonic says how much of it is meant.
func (v vector) scalar() string { return fmt.Sprintf("F%d", int(v)) }

// taken counts the registers in use. They are handed out as from a stack.
var taken struct{ registers, vectors int }

// scope frees the registers that body takes. The body of each loop and branch is a scope.
func scope(body func()) {
	before := taken
	body()
	taken = before
}

func newRegister() register {
	const platform, last = 18, 26 // the system owns R18, and Go those after R26
	r := register(taken.registers)
	if r >= platform {
		r++
	}
	if r > last {
		panic("out of general registers")
	}
	taken.registers++
	return r
}

func newVector() vector {
	if taken.vectors == 32 {
		panic("out of vector registers")
	}
	taken.vectors++
	return vector(taken.vectors - 1)
}

func clone(from any) register {
	r := newRegister()
	emit("MOVD", from, r)
	return r
}

// rowPointers points a new register at each of n rows.
func rowPointers(first, stride register, n int) []register {
	rows := []register{clone(first)}
	for i := 1; i < n; i++ {
		rows = append(rows, newRegister())
		emit("ADD", stride, rows[i-1], rows[i])
	}
	return rows
}
