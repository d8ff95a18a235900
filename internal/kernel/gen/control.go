package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// function starts a function and returns a loader of its integer and pointer arguments.
func function(name, parameters string) func(arg string) reg.Register {
	TEXT(name, NOSPLIT, "func("+parameters+")")
	Pragma("noescape")
	return func(arg string) reg.Register { return Load(Param(arg), GP64()) }
}

// inFrame addresses an argument where it lies, which saves a register.
func inFrame(arg string) Mem {
	basic, err := Param(arg).Resolve()
	if err != nil {
		panic(err)
	}
	return basic.Addr
}

// skipRows moves the named matrix argument on by n rows.
func skipRows(arg func(string) reg.Register, name string, n int) {
	step := arg(name + "Stride")
	IMUL3Q(U8(n), step, step)
	ADDQ(step, inFrame(name))
}

func constant(n int) reg.GPVirtual {
	r := GP64()
	MOVQ(I32(n), r)
	return r
}

// least returns a new register with the lesser of n and limit.
func least(n reg.Register, limit int) reg.GPVirtual {
	r := constant(limit)
	CMPQ(n, r)
	CMOVQLT(n, r)
	return r
}

func clone(from Op) reg.GPVirtual {
	r := GP64()
	MOVQ(from, r)
	return r
}

func finish() {
	VZEROUPPER()
	RET()
}

var labels int

func newLabel(name string) LabelRef {
	labels++
	return LabelRef(fmt.Sprintf("%s%d", name, labels))
}

// while emits a loop. After test sets the flags, exit and again are the opposite jumps.
func while(test func(), exit, again func(Op), body func()) {
	top, end := newLabel("loop"), newLabel("done")
	test()
	exit(end)
	Label(string(top))
	body()
	test()
	again(top)
	Label(string(end))
}

// whileAtLeast emits: for n >= floor { body }.
func whileAtLeast(n reg.Register, floor int, body func()) {
	while(func() { CMPQ(n, I8(floor)) }, JLT, JGE, body)
}

// countDown emits: for ; n > 0; n -= step { body }.
func countDown(n reg.Register, step int, body func()) {
	whileAtLeast(n, 1, func() {
		body()
		SUBQ(U8(step), n)
	})
}

// countUp emits: for ; i < end; i++ { body }.
func countUp(i, end reg.Register, body func()) {
	while(func() { CMPQ(i, end) }, JGE, JLT, func() {
		body()
		INCQ(i)
	})
}

// strips emits a loop over n lanes: steps of the given number of whole vectors,
// then masked steps of one. Each step moves its own pointers.
func (s isa) strips(n reg.Register, vectors int, step func(vectors int, m *mask)) {
	whileAtLeast(n, vectors*s.lanes, func() {
		step(vectors, nil)
		SUBQ(U8(vectors*s.lanes), n)
	})
	countDown(n, s.lanes, func() { step(1, s.first(n)) })
}

// specialise emits a version of the function's body for each height in a range.
func specialise(from, to int, body func(height int)) {
	for height := from; height <= to; height++ {
		next := newLabel("taller")
		CMPQ(inFrame("height"), I8(height))
		JNE(next)
		body(height)
		finish()
		Label(string(next))
	}
	RET()
}

// A rows addresses up to eight rows of a matrix with few registers.
type rows struct {
	bases  []reg.Register // of rows 0, 3 and 6
	stride reg.Register
}

func newRows(base, stride reg.Register, n int) rows {
	r := rows{bases: []reg.Register{base}, stride: stride}
	for 3*len(r.bases) < n {
		next := GP64()
		LEAQ(Mem{Base: r.bases[len(r.bases)-1], Index: stride, Scale: 2}, next)
		ADDQ(stride, next)
		r.bases = append(r.bases, next)
	}
	return r
}

func (r rows) at(i int) Mem {
	if i%3 == 0 {
		return Mem{Base: r.bases[i/3]}
	}
	return Mem{Base: r.bases[i/3], Index: r.stride, Scale: uint8(i % 3)}
}

func (r rows) advance(by Op) {
	for _, base := range r.bases {
		ADDQ(by, base)
	}
}
