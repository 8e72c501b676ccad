package work

import (
	"cmp"
	"maps"
	"slices"
)

// Work is a change to some files, in path order.
type Work []Piece

// A Piece is the change to one file's comments, or to the rest of it.
type Piece struct {
	Path             string
	Role             Role
	Created, Deleted bool
	remarks          bool
	pairs            bag
	// gained and lost are the totals of pairs.
	gained, lost int
}

func (p Piece) with(pairs bag) Piece {
	p.pairs, p.gained, p.lost = pairs, 0, 0
	for _, n := range pairs {
		p.gained, p.lost = p.gained+max(n, 0), p.lost+max(-n, 0)
	}
	return p
}

// Size returns how many words are gained or lost.
func (p Piece) Size() int { return p.gained + p.lost }

// Size returns how many words are gained or lost.
func (w Work) Size() int {
	size := 0
	for _, p := range w {
		size += p.Size()
	}
	return size
}

// Paths returns the files, in order.
func (w Work) Paths() []string {
	paths := make([]string, len(w))
	for i, p := range w {
		paths[i] = p.Path
	}
	return slices.Compact(paths)
}

// Touches reports whether the work changes a file.
func (w Work) Touches(path string) bool {
	_, found := w.search(path)
	return found
}

func (w Work) search(path string) (int, bool) {
	return slices.BinarySearchFunc(w, path, func(p Piece, path string) int { return cmp.Compare(p.Path, path) })
}

// counterpart returns the piece that changes the same text as p, or an empty one.
func (w Work) counterpart(p Piece) Piece {
	for i, _ := w.search(p.Path); i < len(w) && w[i].Path == p.Path; i++ {
		if w[i].remarks == p.remarks {
			return w[i]
		}
	}
	return Piece{}
}

// SameAt reports whether both make the same change to a file.
func (w Work) SameAt(path string, other Work) bool {
	code, remarks := Piece{Path: path}, Piece{Path: path, remarks: true}
	return maps.Equal(w.counterpart(code).pairs, other.counterpart(code).pairs) && maps.Equal(w.counterpart(remarks).pairs, other.counterpart(remarks).pairs)
}

// Where returns the pieces that keep accepts.
func (w Work) Where(keep func(Piece) bool) Work {
	var kept Work
	for _, p := range w {
		if keep(p) {
			kept = append(kept, p)
		}
	}
	return kept
}

// Core returns the part that a turn is graded on: its code, or else its tests
// and docs, or else whatever it changed.
func (w Work) Core() Work {
	tier := Lock
	for _, p := range w {
		tier = min(tier, p.Role.tier())
	}
	return w.Where(func(p Piece) bool { return p.Role.tier() == tier })
}

// Common returns the work that is in both.
func (w Work) Common(other Work) Work { return w.combine(other, common) }

// Without returns the work that is not in other.
func (w Work) Without(other Work) Work {
	return w.combine(other, func(own, others int) int { return own - common(own, others) })
}

func common(a, b int) int { return max(0, min(a, b)) + min(0, max(a, b)) }

func (w Work) combine(other Work, count func(own, others int) int) Work {
	var result Work
	for _, p := range w {
		others, pairs := other.counterpart(p).pairs, bag{}
		for key, own := range p.pairs {
			if n := count(own, others[key]); n != 0 {
				pairs[key] = n
			}
		}
		if len(pairs) > 0 {
			result = append(result, p.with(pairs))
		}
	}
	return result
}

// Shared returns the size of the work that is in both.
func (w Work) Shared(other Work) int {
	size := 0
	for _, p := range w {
		others := other.counterpart(p).pairs
		for key, own := range p.pairs {
			n := common(own, others[key])
			size += max(n, -n)
		}
	}
	return size
}
