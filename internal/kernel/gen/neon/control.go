package main

// whileLess emits: for low < high { body }. Only low may be an immediate.
func whileLess(low any, high register, body func()) {
	top, end := newLabel("loop"), newLabel("done")
	emit("CMP", low, high)
	emit("BLE", end)
	top.here()
	scope(body)
	emit("CMP", low, high)
	emit("BGT", top)
	end.here()
}

// countDown emits: for ; n >= step; n -= step { body }.
func countDown(n register, step int, body func()) {
	whileLess(immediate(step-1), n, func() {
		body()
		emit("SUB", immediate(step), n)
	})
}

// repeat emits a loop that runs as many times as the named argument says.
func repeat(count string, body func()) {
	scope(func() { countDown(arg(count), 1, body) })
}

// cover cuts as many items as the named argument says into steps of the given
// size, then of two, then of one. Each step moves its own pointers.
func cover(count string, most int, step func(size int)) {
	scope(func() {
		left := arg(count)
		if most > 2 {
			countDown(left, most, func() { step(most) })
		}
		countDown(left, 2, func() { step(2) })
		countDown(left, 1, func() { step(1) })
	})
}

// specialise emits a version of body for each value of the named argument from
// least to most. The last version also takes all greater values.
func specialise(name string, least, most int, body func(n int)) {
	end := newLabel("end")
	for n := least; n < most; n++ {
		next := newLabel(name)
		scope(func() { emit("CMP", immediate(n), arg(name)) })
		emit("BGT", next)
		scope(func() { body(n) })
		emit("B", end)
		next.here()
	}
	scope(func() { body(most) })
	end.here()
}
