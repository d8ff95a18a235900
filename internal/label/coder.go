package label

// A Coder is a [Dictionary] for long columns. A label that is a small whole
// number, as ids mostly are, stands for itself until [Coder.Settle] looks up a
// batch of them. Lookups that miss the cache then overlap, which one for each
// row cannot.
type Coder struct {
	Dictionary
	known    []uint64 // a bit for each number that byNumber holds
	byNumber []int32
}

// Token is [Dictionary.Code], but a negative code has yet to be settled.
func (c *Coder) Token(label string) (token int32, added bool) {
	n, small := smallNumber(label)
	if small && n/64 < len(c.known) && c.known[n/64]&(1<<(n%64)) != 0 {
		return int32(^n), false
	}
	token, added = c.Code(label)
	if small && n < 16*len(c.Labels) { // or a few labels could claim much memory
		for n/64 >= len(c.known) {
			c.known, c.byNumber = append(c.known, 0), append(c.byNumber, make([]int32, 64)...)
		}
		c.known[n/64] |= 1 << (n % 64)
		c.byNumber[n] = token
	}
	return token, added
}

// Settle turns every step-th token into its code.
func (c *Coder) Settle(tokens []int32, step int) {
	for i := 0; i < len(tokens) && len(c.known) > 0; i += step {
		if tokens[i] < 0 {
			tokens[i] = c.byNumber[^tokens[i]]
		}
	}
}

// smallNumber reads a label of a few digits with no leading zero.
func smallNumber(label string) (n int, ok bool) {
	if len(label) == 0 || len(label) > short || label[0] == '0' && len(label) > 1 {
		return 0, false
	}
	for i := range len(label) {
		digit := label[i] - '0'
		if digit > 9 {
			return 0, false
		}
		n = 10*n + int(digit)
	}
	return n, true
}
