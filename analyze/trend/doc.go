// Package trend follows a server over many nights, and says when its memory runs out.
package trend
