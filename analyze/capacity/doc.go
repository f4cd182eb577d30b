// Package capacity says how much memory a snapshot needs once it is restored.
package capacity
