package tensor

// Slices gives direct access to a sparse tensor: the stored cells of each node
// of the first mode, sorted, with an index for each later mode. They are the
// tensor's own, and must not be written to. Those of other processes are empty.
// Other storage gives nil, and so does a division along another mode.
func (x *Tensor) Slices() []Cells {
	d, divided := x.cells.(*distributed)
	if !divided {
		return slicesOf(x.cells)
	}
	if d.mode != 0 || d.Axes != nil {
		return nil
	}
	slices := make([]Cells, d.shape[0])
	copy(slices[d.from:], slicesOf(d.share))
	return slices
}

func slicesOf(cells storage) []Cells {
	s, ok := cells.(*sparse)
	if !ok {
		return nil
	}
	o := &s.byMode[0]
	all, slices := Cells{Index: o.index, Values: o.values, Absent: s.unlisted}, make([]Cells, s.shape[0])
	for i := range slices {
		slices[i] = all.within(int(o.starts[i]), int(o.starts[i+1]))
	}
	return slices
}
