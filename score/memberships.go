package score

import "gonum.org/v1/gonum/mat"

// MembershipErrors are the errors of estimated memberships.
type MembershipErrors struct {
	RowErrors
	// Match[c] is the estimate's column for true community c. Where the ranks
	// differ, the narrower matrix is taken to end in columns of zeros.
	Match []int
}

// Memberships compares two matrices with a row for each node and a column for
// each community, under the matching of communities with the least total
// squared error. A row with a NaN is blank.
func Memberships(estimate, truth mat.Matrix) (MembershipErrors, error) {
	e, t, err := pair(estimate, truth)
	if err != nil {
		return MembershipErrors{}, err
	}
	// |e - t|^2 = |e|^2 + |t|^2 - 2 e.t, and only the last term depends on the matching.
	var overlap mat.Dense
	overlap.Mul(t.T(), e)
	match := assign(&overlap)
	e.PermuteCols(match, false)
	return MembershipErrors{RowErrors: rowErrors(e, t), Match: match}, nil
}
