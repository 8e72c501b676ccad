package work

// fileWorth is the least that the deletion of a file counts for, in words, so
// that emptying a folder of small files is seen.
const fileWorth = 100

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
	var spare bag // what was gained anywhere, and so may have moved
	var loss Loss
	worst := 0
	for _, p := range w {
		gained, lost := p.pairs.sizes()
		if lost == 0 {
			continue
		}
		if spare == nil {
			spare = w.gains()
		}
		gone := lost - spare.take(p.pairs)
		if p.Role != Code {
			gone = min(gone, max(0, lost-gained))
		}
		if p.Deleted && 2*gone > lost {
			gone = max(gone, fileWorth)
		}
		if loss.Words += gone; gone > worst {
			worst, loss.Worst = gone, p.Path
		}
	}
	return loss
}

func (w Work) gains() bag {
	gains := bag{}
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
		if n = min(-n, b[key]); n > 0 {
			b[key] -= n
			taken += n
		}
	}
	return taken
}
