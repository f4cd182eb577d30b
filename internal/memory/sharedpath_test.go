//go:build shared || servers

package memory

const shared = "../../../shared/"
