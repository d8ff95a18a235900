package sbm

import "math"

// faint marks the nodes of each connected component whose masses sum to no more
// than least. The search of any other ends as soon as that is plain.
func (a *layer) faint(mass func(node int32) float64, least float64) []bool {
	faint, seen := make([]bool, a.size()), make([]int32, a.size()) // by which search, from 1
	var queue []int32
	for root := range int32(a.size()) {
		if seen[root] != 0 {
			continue
		}
		seen[root], queue = root+1, append(queue[:0], root)
		held := mass(root)
		for next := 0; next < len(queue) && held <= least; next++ {
			others, _ := a.row(int(queue[next]))
			for c := 0; c < len(others) && held <= least; c++ {
				switch j := others[c]; seen[j] {
				case 0:
					seen[j], queue, held = root+1, append(queue, j), held+mass(j)
				case root + 1:
				default: // an earlier search ended here, unfinished
					held = math.Inf(1)
				}
			}
		}
		for _, i := range queue {
			faint[i] = held <= least
		}
	}
	return faint
}
