// Package check holds a backup against limits.
package check
