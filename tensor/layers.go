package tensor

// Slices gives direct access to a sparse tensor: the stored cells of each node
// of the first mode, sorted, with an index for each later mode. They are the
// tensor's own, and must not be written to. Other storage gives nil.
func (x *Tensor) Slices() []Cells {
	s, ok := x.cells.(*sparse)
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
