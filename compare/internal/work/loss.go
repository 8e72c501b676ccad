package work

import "sync"

// fileWorth is the least that the deletion of a file counts for, in words, so
// that emptying a folder of small files is seen.
const fileWorth = 150

// A Loss is text that some work removed and put nowhere else.
type Loss struct {
	Words int
	// Worst is the file that lost most.
	Worst string
}

// Loss returns what the work destroys. Tests and docs may be rewritten freely,
// and count only by how much they shrink.
func (w Work) Loss() Loss {
	w = w.Where(func(p Piece) bool { return p.Role <= Doc })
	spare := sync.OnceValue(w.gains) // what was gained anywhere, and so may have moved
	var loss Loss
	worst := 0
	for _, p := range w {
		if p.lost == 0 {
			continue
		}
		gone := p.lost
		if len(w) > 1 {
			gone -= spare().take(p.pairs)
		}
		if p.Role != Code {
			gone = min(gone, max(0, p.lost-p.gained))
		}
		if p.Deleted && 2*gone > p.lost {
			gone = max(gone, fileWorth)
		}
		if loss.Words += gone; gone > worst {
			worst, loss.Worst = gone, p.Path
		}
	}
	return loss
}

func (w Work) gains() bag {
	size := 0
	for _, p := range w {
		size += p.gained
	}
	gains := make(bag, size)
	for _, p := range w {
		for key, n := range p.pairs {
			if n > 0 {
				gains[key] += n
			}
		}
	}
	return gains
}

// take removes from b what it has of the pairs that other lost, and counts them.
func (b bag) take(other bag) int {
	taken := 0
	for key, n := range other {
		if n >= 0 {
			continue
		}
		if n = min(-n, b[key]); n > 0 {
			b[key] -= n
			taken += n
		}
	}
	return taken
}
