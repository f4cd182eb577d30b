package module

// A Server is what the sizes of module values depend on. A dump does not name
// a module's release, so it is taken to be the one that came with the server.
type Server struct {
	Valkey  bool
	Release Release
	Heap    Heap
}

// A Release is a server's major version times 100, plus its minor version.
type Release int

const (
	redis74 Release = 704
	redis80 Release = 800
	redis82 Release = 802
	redis84 Release = 804
	redis86 Release = 806
	redis88 Release = 808
)

// since reports whether the server has the modules of a Redis release, or later ones.
func (s *Server) since(release Release) bool { return s.Release >= release && !s.Valkey }

// A Heap sizes what modules allocate through the server.
type Heap interface {
	// SizeClass returns the bytes that the allocator hands out for a request.
	SizeClass(bytes int64) int64
	// StringSize returns the bytes that a string of the server requests.
	StringSize(length int64) int64
	// NewTree returns an empty radix tree.
	NewTree(hasValues bool) Tree
}

// A Tree sizes a radix tree from its keys in ascending order.
type Tree interface {
	Add(key []byte)
	// Finish returns the cost and the number of its nodes, and empties it.
	Finish() (cost Cost, nodes int64)
}

// A Cost is a number of bytes that are allocated.
type Cost struct {
	Bytes   int64
	Padding int64 // what the system's jemalloc would add
}

func (c *Cost) add(other Cost) { c.Bytes, c.Padding = c.Bytes+other.Bytes, c.Padding+other.Padding }

func (c Cost) times(factor float64) Cost {
	return Cost{int64(float64(c.Bytes) * factor), int64(float64(c.Padding) * factor)}
}

// blockOf returns the cost of one allocation of a size class.
func blockOf(class int64) Cost {
	if class == 8 {
		return Cost{Bytes: class}
	}
	return Cost{class, class & 8}
}

func (s *Server) block(bytes int64) Cost { return blockOf(s.Heap.SizeClass(bytes)) }

// dict returns the cost of a RedisModuleDict and its rax, without the nodes.
func (s *Server) dict() Cost {
	dict, rax := int64(8), int64(24)
	if s.since(redis84) || s.Valkey && s.Release > 800 { // these count the bytes that they allocate
		rax = 32
	}
	if s.since(redis88) {
		dict = 16
	}
	cost := s.block(dict)
	cost.add(s.block(rax))
	return cost
}
