package main

import "github.com/tenmix/tenmix/internal/kernel/gen/signature"

// A strip holds adjacent entries of a row, two to a vector. NEON has no masks,
// so a strip's width is fixed when its code is written, and an odd last entry
// is moved alone. Loading it clears the lane beside it.
type strip struct {
	width   int
	vectors []vector
}

func newStrip(width int) strip {
	s := strip{width: width}
	for range (width + 1) / 2 {
		s.vectors = append(s.vectors, newVector())
	}
	return s
}

// zeros returns n new strips of zeros.
func zeros(n, width int) []strip {
	strips := make([]strip, n)
	for i := range strips {
		strips[i] = newStrip(width)
		for _, v := range strips[i].vectors {
			emit("VMOVI", immediate(0), v.bits())
		}
	}
	return strips
}

// mnemonic names the move of just the cells that vector j holds.
func (s strip) mnemonic(cell signature.Float, j int) string {
	return map[int]string{4: "FMOVS", 8: "FMOVD", 16: "FMOVQ"}[min(2, s.width-2*j)*cell.Size]
}

// load returns a new strip of the cells that from points at, as float64s.
func load(cell signature.Float, from register, width int) strip {
	s := newStrip(width)
	for j, v := range s.vectors {
		emit(s.mnemonic(cell, j), from.at(2*j*cell.Size), v.scalar())
		if cell == signature.F32 {
			widen(v)
		}
	}
	return s
}

func (s strip) store(to register) {
	for j, v := range s.vectors {
		emit(s.mnemonic(signature.F64, j), v.scalar(), to.at(16*j))
	}
}

// add emits s += t.
func (s strip) add(t strip) {
	for j, v := range s.vectors {
		add(v, v, t.vectors[j])
	}
}

// addTo adds s to memory.
func (s strip) addTo(to register) {
	scope(func() {
		sum := load(signature.F64, to, s.width)
		sum.add(s)
		sum.store(to)
	})
}

// addScaled emits s += weight * t.
func (s strip) addScaled(weight vector, t strip) {
	for j, v := range s.vectors {
		addProduct(v, weight, t.vectors[j])
	}
}

// subtractScaled emits s -= weight * t.
func (s strip) subtractScaled(weight vector, t strip) {
	for j, v := range s.vectors {
		subtractProduct(v, weight, t.vectors[j])
	}
}

// totals returns the strip whose entry i is the sum of both lanes of vector i
// of s. It overwrites s.
func (s strip) totals() strip {
	n := len(s.vectors)
	t := strip{width: n}
	for i := 0; i < n; i += 2 {
		addPairs(s.vectors[i], s.vectors[i], s.vectors[min(i+1, n-1)])
		t.vectors = append(t.vectors, s.vectors[i])
	}
	return t
}
