package num

import "slices"

// Crop returns a copy of the box from start up to end, of row-major data whose first
// axes have the given shape. It also returns the box's shape.
func Crop[V any](data []V, shape, start, end []int) (box []V, lengths []int) {
	// Each axis in turn is cut within each of the blocks that those before it have left.
	stride := len(data)
	for axis, n := range shape {
		box, stride = nil, stride/n
		for block := range slices.Chunk(data, n*stride) {
			box = append(box, block[start[axis]*stride:end[axis]*stride]...)
		}
		data, lengths = box, append(lengths, end[axis]-start[axis])
	}
	return box, lengths
}
